#include "tools/ingot/CompileFlags.h"

#include "llvm/ADT/StringSwitch.h"

using llvm::Error;

namespace ingot {

/// More than any machine has cores.
constexpr int64_t kMaxThreads = 1024;

Error CompileFlags::resolve() {
  if (target != "opencl" && !schedules.empty())
    return usageError("--schedules needs --target opencl");
  options.interprets = target == "reference";
  if (target == "opencl")
    options.device = llvm::StringSwitch<Device>(schedules)
                         .Case("cpu", Device::OpenclCpu)
                         .Case("gpu", Device::OpenclGpu)
                         .Default(Device::Opencl);
  quantizing.resolve(options);
  return options.check();
}

void CompileFlags::addTo(Command command) {
  Command group = command.group("How to compile");
  group
      .option("--target", "TARGET", target,
              "cpu, opencl, or reference to interpret (default " + target + ")")
      .oneOf({"cpu", "opencl", "reference"});
  group.option("--schedules", "KIND", schedules, "For OpenCL, only gpu or cpu (default: both)")
      .oneOf({"gpu", "cpu"});
  group.option("--cpu,--target_cpu", "NAME", options.cpus, "The processor (default: this one)");
  group.option("--triple,--target_triple", "TRIPLE", options.triple,
               "The platform, such as wasm32-wasip1 (default: this machine)");
  group
      .option("--max-iterations", "N", options.maxIterations,
              "Bound for the gradient of a loop that has none (default " +
                  std::to_string(options.maxIterations) + ")")
      .within(1, INT32_MAX);
  group.flag("--exact", options.exact,
             "No rewrites that round differently, such as Winograd's method");
  group.flag("--external-weights", options.externalWeights,
             "Write the weights to NAME.weights, not into the library");
  group.flag("--no-fusion", options.noFusion, "One kernel for each op");
  group.flag("--remarks", options.remarks, "Say what was fused or rewritten, and why not");
  group.flag("--check-numerics", options.checkNumerics, "Fail at the first NaN or infinity");
  Flag dump = group.option("--dump-ir", "DIR", options.dumpDirectory,
                           "Write a numbered file for each stage");
  group.flag("--dump-weights", options.dumpsWeights, "Keep large constants in those files")
      .needs(dump);
  quantizing.addTo(command);
}

void addRunFlags(Command command, RunOptions &options) {
  command.option("--threads", "N", options.threads, "Threads to run on (default 1)")
      .within(1, kMaxThreads);
  command.option("--seed", "N", options.seed, "Seed for random ops that have none (default 0)");
  command.option("--device", "N", options.device, "For OpenCL, one of `ingot devices` (default 0)")
      .within(0, INT32_MAX);
  command.option("--runner", "PROGRAM", options.runner, "Start this in place of ingot-runner");
}

} // namespace ingot
