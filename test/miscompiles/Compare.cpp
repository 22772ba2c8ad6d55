#include "compiler/driver/Session.h"
#include "compiler/driver/Stages.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/run/Reference.h"
#include "compiler/run/Runner.h"
#include "dialect/Strided.h"
#include "test/miscompiles/Miscompiles.h"
#include "test/support/Dice.h"

#include <cmath>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace ingot {

/// Of the largest element of a result: far more than rounding, far less than a wrong term.
constexpr double kTolerance = 1e-3;
/// A few trials show the size of what rounding does to an element, but not its very worst.
constexpr int64_t kRoundingTrials = 8;
constexpr double kSpreadFactor = 2;
constexpr unsigned kMaxSeconds = 120;
/// More than any loop of the generator runs.
constexpr int64_t kMaxIterations = 8;
/// The exit statuses below this are left to fatal errors.
constexpr int kFirstResult = 2;

namespace {
struct KnownCall {
  SizeValues sizes;
  Arrays feeds;
  VariableValues variables;
  /// The fetches and then the variables: of the call before, if there was one, and of this one.
  Arrays before, results;
  double tolerance;
};
} // namespace

/// Gives the fetches of a call, and then the variables, which it first sets to the last of
/// `before`. They are not left as they were, because a graph that feeds on its own results can
/// magnify rounding without bound.
static Expected<Arrays> call(Instance &instance, ArrayRef<Array> feeds, ArrayRef<Array> before) {
  const FunctionInfo &function = instance.interface.functions.front();
  ArrayRef<TensorInfo> variables = instance.interface.variables;
  for (auto [variable, value] : llvm::zip(variables, before.take_back(variables.size())))
    if (Error error = instance.write(variable, value))
      return error;
  Arrays outputs, results;
  if (Error error = instance.call(function, feeds).moveInto(outputs))
    return error;
  for (auto [info, output] : llvm::zip_equal(function.outputs, outputs))
    if (!info.isShape)
      results.push_back(output);
  for (const TensorInfo &variable : variables)
    if (Error error = instance.read(variable).moveInto(results.emplace_back()))
      return error;
  // They may borrow the instance's constants.
  return llvm::map_to_vector(results, copyOf);
}

using Rewrite = function_ref<void(ModuleOp)>;

static Expected<std::unique_ptr<Instance>>
interpreterFor(StringRef graph, Phase last, Rewrite before = nullptr, Rewrite after = nullptr) {
  auto context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parse(*context, graph);
  if (before)
    before(*module);
  if (DiagnosticCollector diagnostics(*context); failed(Stages().run(
          *module, passesOf(Phase::Imported, last, {.maxIterations = kMaxIterations}))))
    return diagnostics.takeError();
  if (after)
    after(*module);
  return createReference(std::move(context), std::move(module), {});
}

/// Interprets the trace of a call, with its derivatives generated and no other pass.
static Expected<Arrays> interpretTrace(StringRef graph, const KnownCall &known,
                                       Rewrite after = nullptr) {
  auto oracle = interpreterFor(
      graph, Phase::Differentiated,
      [&](ModuleOp copy) { trace(copy, known.sizes, known.feeds, known.variables); }, after);
  return oracle ? call(**oracle, known.feeds, known.before) : oracle.takeError();
}

static Expected<std::vector<KnownCall>> askOracle(StringRef graph) {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  OwningOpRef<ModuleOp> module = parse(context, graph);
  if (!module)
    return makeError("the graph is not valid");
  std::vector<TensorInfo> variables = Interface::of(*module).variables;
  std::vector<KnownCall> calls;
  KnownCall next{.variables = initialValuesOf(*module, 0),
                 .tolerance = (*module)->hasAttr(kExactAttr) ? 0 : kTolerance};
  for (const SizeValues &sizes : callsOf(*module)) {
    next.sizes = sizes;
    next.feeds = feedsOf(functionOf(*module), sizes);
    if (Error error = interpretTrace(graph, next).moveInto(next.results))
      return error;
    calls.push_back(next);
    next.before = next.results;
    for (auto [variable, value] : llvm::zip(llvm::reverse(variables), llvm::reverse(next.before)))
      next.variables[variable.name] = value;
  }
  return calls;
}

/// An element may also be off by `kSpreadFactor` times as much as any of the `disturbed` results.
static Error compare(const Arrays &expected, const Arrays &actual, double tolerance,
                     ArrayRef<Arrays> disturbed = {}) {
  for (auto [position, want, got] : llvm::enumerate(expected, actual)) {
    if (want.shape() != got.shape())
      return makeError("result " + Twine(position) + " is " + toString(got.shape()) + ", not " +
                       toString(want.shape()));
    double largest = 1;
    for (int64_t index : llvm::seq(want.size()))
      if (std::isfinite(want.doubleAt(index)))
        largest = std::max(largest, std::fabs(want.doubleAt(index)));
    double slack = isFloat(want.dtype()) ? tolerance * largest : 0;
    for (int64_t index : llvm::seq(want.size())) {
      double a = want.doubleAt(index), b = got.doubleAt(index), spread = 0;
      for (const Arrays &other : disturbed)
        if (double moved = std::fabs(other[position].doubleAt(index) - a); std::isfinite(moved))
          spread = std::max(spread, moved);
      if (a != b && !(std::fabs(a - b) <= slack + kSpreadFactor * spread) &&
          !(std::isnan(a) && std::isnan(b)))
        return makeError(llvm::formatv("element {0} of result {1}, of {2}, is {3:e}, not {4:e}",
                                       index, position, toString(want.shape()), b, a));
    }
  }
  return Error::success();
}

/// A difference counts unless the oracle's own results are as sensitive to rounding there.
static Error judge(StringRef graph, const KnownCall &known, const Arrays &actual) {
  std::vector<Arrays> disturbed;
  for (int64_t trial = 0;; ++trial) {
    Error difference = compare(known.results, actual, known.tolerance, disturbed);
    if (!difference && trial > 0)
      llvm::errs() << "note: at " << toString(known.sizes) << ", rounding decides some elements\n";
    if (!difference || trial == kRoundingTrials)
      return difference;
    llvm::consumeError(std::move(difference));
    if (Error error = interpretTrace(graph, known, [&](ModuleOp module) {
                        disturbRounding(module, trial);
                      }).moveInto(disturbed.emplace_back()))
      return error;
  }
}

/// Makes all calls on one instance. Their results must be the oracle's, or else equal to those of
/// an `earlier` instance.
static Error replay(StringRef graph, Instance &instance, ArrayRef<KnownCall> calls,
                    std::vector<Arrays> &earlier) {
  for (auto [index, known] : llvm::enumerate(calls)) {
    Expected<Arrays> actual = call(instance, known.feeds, known.before);
    bool isFirst = index == earlier.size();
    if (Error error = !actual   ? actual.takeError()
                      : isFirst ? judge(graph, known, *actual)
                                : compare(earlier[index], *actual, 0))
      return makeError("at " + toString(known.sizes) + ": " + toString(std::move(error)));
    if (isFirst)
      earlier.push_back(*actual);
  }
  return Error::success();
}

static Error check(StringRef graph, const Variant &variant, ArrayRef<KnownCall> calls) {
  std::vector<Arrays> results;
  if (!variant.native) {
    auto instance = interpreterFor(graph, Phase::Optimized);
    return instance ? replay(graph, **instance, calls, results) : instance.takeError();
  }

  CompileOptions options = {
      .device = variant.device, .maxIterations = kMaxIterations, .noFusion = !variant.fused};
  options.dumpDirectory = variant.dumpDirectory;
  options.triple = variant.triple;
  if (!variant.cpu.empty())
    options.cpus = {variant.cpu.str()};
  Expected<Library> library =
      Session(options).compile([&](MLIRContext &context) { return parse(context, graph); });
  if (!library)
    return library.takeError();
  for (int64_t threads : {1, 3}) {
    auto runner = Runner::start(*library, {.threads = threads, .runner = variant.runner.str()});
    if (Error error = runner ? replay(graph, **runner, calls, results) : runner.takeError())
      return makeError("with " + Twine(threads) + " threads, " + toString(std::move(error)));
  }
  return Error::success();
}

/// Prints an error, and says whether there was one.
static bool report(Error error) {
  bool failed = static_cast<bool>(error);
  for (const Message &message : toMessages(std::move(error)))
    llvm::errs() << message.str() << '\n';
  return failed;
}

std::optional<int> runInChild(unsigned seconds, function_ref<int()> work) {
  llvm::outs().flush();
  pid_t child = fork();
  if (child == 0) {
    alarm(seconds);
    int result = work();
    llvm::outs().flush();
    std::_Exit(kFirstResult + result);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    llvm::reportFatalUsageError("cannot run a child process");
  if (WIFSIGNALED(status))
    llvm::errs() << "the compiler ended with a signal: " << strsignal(WTERMSIG(status)) << '\n';
  if (!WIFEXITED(status) || WEXITSTATUS(status) < kFirstResult)
    return std::nullopt;
  return WEXITSTATUS(status) - kFirstResult;
}

std::optional<size_t> findFault(StringRef graph, ArrayRef<Variant> variants, bool explain) {
  // The child counts the variants that it has passed, and is short of time only in the oracle.
  std::optional<int> passed = runInChild(kMaxSeconds, [&] {
    if (!explain)
      std::ignore = std::freopen("/dev/null", "w", stderr);
    std::vector<KnownCall> calls;
    if (report(askOracle(graph).moveInto(calls)))
      std::_Exit(EXIT_FAILURE);
    alarm(0);
    auto passes = [&](const Variant &variant) {
      return runInChild(kMaxSeconds, [&] { return report(check(graph, variant, calls)); }) == 0;
    };
    return static_cast<int>(llvm::find_if_not(variants, passes) - variants.begin());
  });
  if (passed == std::ssize(variants))
    return std::nullopt;
  return passed.value_or(variants.size());
}

} // namespace ingot
