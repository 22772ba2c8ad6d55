#include "compiler/Diagnostics.h"
#include "compiler/Phases.h"
#include "compiler/Pipeline.h"
#include "compiler/Reference.h"
#include "compiler/Runner.h"
#include "dialect/Strided.h"
#include "passes/Passes.h"
#include "test/miscompiles/Miscompiles.h"

#include <cmath>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace ingot {

/// Of the largest element of a result: far more than rounding, far less than a wrong term.
constexpr double kTolerance = 1e-3;
constexpr unsigned kMaxSeconds = 60;
/// More than any loop of the generator runs.
constexpr int64_t kMaxIterations = 8;

/// The fetches of two calls, of which the second sees the first's updates, and then the variables.
static Expected<Arrays> resultsOf(Instance &instance) {
  const FunctionInfo &function = instance.interface.functions.front();
  Arrays inputs, results;
  for (const TensorInfo &input : function.inputs)
    inputs.push_back(elementsOfFeed(input.name, input.dtype, input.shape));
  for (int calls = instance.interface.variables.empty() ? 1 : 2; calls > 0; --calls) {
    Expected<Arrays> outputs = instance.call(function, inputs);
    if (!outputs)
      return outputs;
    results.append(*outputs);
  }
  for (const TensorInfo &variable : instance.interface.variables) {
    Expected<Array> value = instance.read(variable);
    if (!value)
      return value.takeError();
    results.push_back(*value);
  }
  // They may borrow the instance's constants.
  for (Array &result : results)
    result = extract(result, denseLayout(result.shape()), result.shape());
  return results;
}

static Expected<Arrays> interpreted(StringRef graph, const CompileOptions &options, bool optimize) {
  auto context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parse(*context, graph);
  Stages stages("");
  if (!module || failed(optimize ? runPhases(*module, Phase::Optimized, options, Cpu(), stages)
                                 : stages.run(*module, createDifferentiate({kMaxIterations}))))
    return diagnosedError();
  return resultsOf(*createReference(std::move(context), std::move(module), {}));
}

static Error compare(const Arrays &expected, const Arrays &actual, double tolerance) {
  for (auto [position, want, got] : llvm::enumerate(expected, actual)) {
    double largest = 1;
    for (int64_t index : llvm::seq(want.size()))
      if (std::isfinite(want.doubleAt(index)))
        largest = std::max(largest, std::fabs(want.doubleAt(index)));
    double slack = isFloat(want.dtype()) ? tolerance * largest : 0;
    for (int64_t index : llvm::seq(want.size())) {
      double a = want.doubleAt(index), b = got.doubleAt(index);
      if (a != b && !(std::fabs(a - b) <= slack) && !(std::isnan(a) && std::isnan(b)))
        return makeError(
            llvm::formatv("element {0} of result {1} is {2:e}, not {3:e}", index, position, b, a));
    }
  }
  return Error::success();
}

static Error check(StringRef graph, const Variant &variant) {
  CompileOptions options = {.maxIterations = kMaxIterations, .noFusion = !variant.fused};
  if (!variant.cpu.empty())
    options.cpus = {variant.cpu.str()};
  if (!variant.schedules.empty()) {
    options.target = "opencl";
    options.schedules = variant.schedules.str();
  }
  Expected<Arrays> expected = interpreted(graph, options, /*optimize=*/false);
  if (!expected)
    return expected.takeError();
  if (!variant.native) {
    Expected<Arrays> actual = interpreted(graph, options, /*optimize=*/true);
    return actual ? compare(*expected, *actual, kTolerance) : actual.takeError();
  }

  Expected<Library> library =
      compile([&](MLIRContext &context) { return parse(context, graph); }, options);
  if (!library)
    return library.takeError();
  for (int64_t threads : {1, 3}) {
    auto runner = Runner::start(*library, {.threads = threads});
    Expected<Arrays> actual = runner ? resultsOf(**runner) : runner.takeError();
    if (!actual)
      return actual.takeError();
    if (Error error = compare(*expected, *actual, threads == 1 ? kTolerance : 0))
      return makeError("with " + Twine(threads) + " threads, " + toString(std::move(error)));
    *expected = *actual;
  }
  return Error::success();
}

bool agrees(StringRef graph, const Variant &variant, bool explain) {
  pid_t child = fork();
  if (child == 0) {
    alarm(kMaxSeconds);
    if (!explain)
      std::ignore = std::freopen("/dev/null", "w", stderr);
    Error error = check(graph, variant);
    bool failed = static_cast<bool>(error);
    printError(std::move(error));
    std::_Exit(failed ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    llvm::reportFatalUsageError("cannot run a child process");
  if (explain && WIFSIGNALED(status))
    llvm::errs() << "the compiler ended with a signal: " << strsignal(WTERMSIG(status)) << '\n';
  return status == 0;
}

} // namespace ingot
