#include "codegen/Machine.h"

#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <unistd.h>

using namespace llvm;

namespace ingot {
namespace {

constexpr StringLiteral kX86Features[] = {
#define INGOT_FEATURE(name, ...) name,
#include "runtime/features.def"
};

/// The smallest second-level cache that processors without AVX-512 commonly have.
constexpr int64_t kSmallLevel2Bytes = 256 << 10;

const Target &targetOf(const Triple &triple) {
  if (triple.isX86()) {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
  } else {
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();
  }
  std::string unused;
  return *TargetRegistry::lookupTarget(triple, unused);
}

StringRef leastProcessor(const Triple &triple) { return triple.isX86() ? "x86-64" : "generic"; }

Processor describeX86(StringRef name, function_ref<bool(StringRef)> has) {
  // Kernels need all of these from AVX-512, and the Xeon Phi has only some.
  bool hasAvx512 = has("avx512f") && has("avx512bw") && has("avx512dq") && has("avx512vl");
  Processor processor{name.str()};
  for (auto [bit, feature] : enumerate(kX86Features)) {
    if (!has(feature) || (feature.starts_with("avx512") && !hasAvx512))
      continue;
    processor.features += (processor.features.empty() ? "+" : ",+") + feature.str();
    processor.featureMask |= uint64_t{1} << bit;
  }
  if (!hasAvx512)
    processor.cpu = {.vectorBytes = has("avx") ? 32 : 16,
                     .vectorRegisters = 16,
                     .level2Bytes = kSmallLevel2Bytes,
                     .hasFma = has("fma")};
  return processor;
}

Processor describeAArch64(StringRef name) {
  return {.name = name.str(),
          .features = "+neon",
          .cpu = {.vectorBytes = 16, .vectorRegisters = 32, .level2Bytes = kSmallLevel2Bytes}};
}

Processor describeHost(const Triple &triple) {
  StringMap<bool> features = sys::getHostCPUFeatures();
  StringRef name = sys::getHostCPUName();
  Processor processor =
      triple.isX86() ? describeX86(name, [&](StringRef word) { return features.lookup(word); })
                     : describeAArch64(name);
  if (long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0)
    processor.cpu.level1Bytes = bytes;
  if (long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0)
    processor.cpu.level2Bytes = bytes;
  return processor;
}

Expected<Processor> describe(const Machine &machine, StringRef name) {
  const Triple &triple = machine.triple;
  if (name == "native" && machine.isHost())
    return describeHost(triple);
  auto subtarget = [&](StringRef cpu) {
    return std::unique_ptr<MCSubtargetInfo>(
        targetOf(triple).createMCSubtargetInfo(triple, cpu, ""));
  };
  std::unique_ptr<MCSubtargetInfo> info = subtarget(leastProcessor(triple));
  if (!info->isCPUStringValid(name))
    return createStringError("'" + name + "' is not an " + triple.getArchName() +
                             " processor; try " +
                             (triple.isX86() ? "x86-64, x86-64-v3, x86-64-v4, skylake or znver4"
                                             : "generic, cortex-a72 or neoverse-n1"));
  if (!triple.isX86())
    return describeAArch64(name);
  info = subtarget(name);
  return describeX86(name, [&](StringRef word) { return info->checkFeatures("+" + word.str()); });
}

bool isSupported(const Triple &triple) {
  return (triple.getArch() == Triple::x86_64 || triple.getArch() == Triple::aarch64) &&
         triple.isOSLinux() &&
         is_contained({Triple::GNU, Triple::UnknownEnvironment}, triple.getEnvironment());
}

} // namespace

Expected<Machine> Machine::create(StringRef triple, ArrayRef<std::string> cpus) {
  Machine machine{Triple(triple.empty() ? sys::getProcessTriple() : Triple::normalize(triple))};
  if (!isSupported(machine.triple))
    return createStringError("cannot compile for '" + machine.triple.str() +
                             "'; the triples are x86_64-linux-gnu and aarch64-linux-gnu");
  machine.triple = Triple(Triple::getArchTypeName(machine.triple.getArch()) + "-unknown-linux-gnu");

  std::string fallback = machine.isHost() ? "native" : leastProcessor(machine.triple).str();
  for (const std::string &name : cpus.empty() ? ArrayRef(fallback) : cpus) {
    Expected<Processor> processor = describe(machine, name);
    if (!processor)
      return processor.takeError();
    // Of two with the same extensions, the second would never be chosen.
    if (none_of(machine.processors,
                [&](const Processor &other) { return other.features == processor->features; }))
      machine.processors.push_back(*processor);
  }
  // Later bits are later extensions.
  sort(machine.processors,
       [](const Processor &a, const Processor &b) { return a.featureMask > b.featureMask; });
  return machine;
}

bool Machine::isHost() const {
  return triple.getArch() == Triple(sys::getProcessTriple()).getArch();
}

std::unique_ptr<TargetMachine> Machine::createTargetMachine() const {
  TargetOptions options;
  // These let an application's linker drop the functions that it does not call.
  options.FunctionSections = options.DataSections = true;
  return std::unique_ptr<TargetMachine>(targetOf(triple).createTargetMachine(
      triple, leastProcessor(triple), "", options, Reloc::PIC_));
}

} // namespace ingot
