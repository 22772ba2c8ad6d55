#include "compiler/run/Benchmark.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/run/RunOnce.h"

#include <random>

using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

/// Floats lie in [0, 1), where logarithms and roots are defined. Integers are 0 or 1, which nearly
/// any table has a row for.
Array randomArray(DType dtype, Ints shape, std::mt19937 &generator) {
  Array array(dtype, shape);
  std::uniform_real_distribution<float> uniform;
  withElementType(dtype, [&]<typename T>(T) {
    for (T &element : array.elements<T>())
      element =
          static_cast<T>(isFloat(dtype) ? uniform(generator) : std::round(uniform(generator)));
  });
  return array;
}

class Benchmark {
public:
  Benchmark(Runner &runner, const Library *library, BenchmarkOptions options)
      : runner(runner), library(library), options(std::move(options)) {}

  Expected<Timings> measure(int64_t threads) {
    if (Error error = checkSizeValues(runner.interface, options.sizes))
      return error;
    Expected<const FunctionInfo *> function = prepare();
    if (!function)
      return function.takeError();
    Expected<Arrays> inputs = inputsOf(**function);
    if (!inputs)
      return inputs.takeError();
    runner.restartOnFailure();
    Expected<std::vector<double>> samples = runner.time(**function, *inputs, options.milliseconds);
    if (!samples)
      return samples.takeError();

    Timings timings{.function = (*function)->name, .threads = threads, .samples = *samples};
    llvm::sort(timings.samples);
    CallSizes call = cantFail((*function)->sizesOf(*inputs));
    for (const Dim &size : (*function)->sizes)
      timings.callSizes.emplace_back(size.name(), size.evaluate(call.named));
    if (library)
      timings.sizes = library->sizes;
    if (library && !library->launches.empty())
      if (Error error = profile(**function, *inputs, timings))
        return error;
    return timings;
  }

private:
  /// Makes the calls that come first, and gives the function to time.
  Expected<const FunctionInfo *> prepare() {
    const Interface &interface = runner.interface;
    auto functions = selectFunctions(interface, options.functions);
    if (!functions)
      return functions.takeError();
    if (const FunctionInfo *step = interface.findFunction("step");
        step && options.functions.empty())
      *functions = {step};
    if (functions->empty())
      return makeError("there is nothing to time; give --fetch or --step");
    if (const FunctionInfo *init = interface.findFunction("init"))
      functions->insert(functions->begin(), init);
    for (const FunctionInfo *function : llvm::drop_end(*functions)) {
      Expected<Arrays> inputs = inputsOf(*function);
      if (Error error = inputs ? runner.call(*function, *inputs).takeError() : inputs.takeError())
        return error;
    }
    return functions->back();
  }

  /// What the given inputs tell, and for the rest what the options say.
  Expected<CallSizes> sizesOf(const FunctionInfo &function) const {
    FunctionInfo given;
    Arrays values;
    for (const TensorInfo &feed : function.inputs) {
      if (const Array *value = findInput(options.inputs, function, feed)) {
        given.inputs.push_back(feed);
        values.push_back(*value);
      }
    }
    Expected<CallSizes> call = given.sizesOf(values);
    if (!call)
      return call;
    if (!given.isBatched())
      call->batch = options.batch;
    for (const Dim &size : function.sizes) {
      auto chosen = options.sizes.find(size.name());
      bool isChosen = chosen != options.sizes.end();
      int64_t value = isChosen ? chosen->second : size.highest();
      if (int64_t told = call->named.try_emplace(size.name(), value).first->second;
          isChosen && told != value)
        return makeError("--at " + size.name() + "=" + llvm::Twine(value) +
                         ": an --input makes that size " + llvm::Twine(told));
    }
    return call;
  }

  Expected<Arrays> inputsOf(const FunctionInfo &function) {
    Expected<CallSizes> call = sizesOf(function);
    if (!call)
      return call.takeError();
    Arrays inputs;
    for (const TensorInfo &feed : function.inputs) {
      IntVector shape = function.roomFor(feed, *call);
      if (std::optional<std::string> problem = findShapeProblem(shape))
        return makeError("the feed '" + feed.name + "' " + *problem);
      const Array *given = findInput(options.inputs, function, feed);
      inputs.push_back(given ? *given : randomArray(feed.dtype, shape, generator));
    }
    return inputs;
  }

  /// The timers have counted the warm-up and `init` too, so they start again for a known number of
  /// calls.
  Error profile(const FunctionInfo &function, llvm::ArrayRef<Array> inputs,
                Timings &timings) const {
    const TensorInfo &variable = *runner.interface.findVariable(kProfileVariable);
    if (Error error = runner.write(variable, Array(variable.dtype, valuesOf(variable.shape))))
      return error;
    double calls = std::ceil(static_cast<double>(options.milliseconds) * 1e-3 / timings.median());
    if (Error error = runner.call(function, inputs, static_cast<int64_t>(calls)).takeError())
      return error;
    Expected<Array> timers = runner.read(variable);
    if (!timers)
      return timers.takeError();
    int64_t next = 0;
    double total = 0;
    for (const TimedLaunch &launch : library->launches) {
      double nanoseconds = timers->doubleAt(next++), runs = timers->doubleAt(next++),
             work = timers->doubleAt(next++);
      if (runs == 0)
        continue;
      timings.kernels.push_back({launch, nanoseconds * 1e-9 / calls, runs / calls, work / calls});
      total += timings.kernels.back().seconds;
    }
    for (KernelTiming &kernel : timings.kernels)
      kernel.share = total > 0 ? kernel.seconds / total : 0;
    return Error::success();
  }

  Runner &runner;
  const Library *library;
  BenchmarkOptions options;
  std::mt19937 generator;
};

} // namespace

Error checkSizeValues(const Interface &interface, const SizeValues &values) {
  Shape sizes;
  for (const FunctionInfo &function : interface.functions)
    llvm::append_range(sizes, function.sizes);
  for (const auto &[name, value] : values) {
    const Dim *size = llvm::find_if(sizes, [&](const Dim &each) { return each.name() == name; });
    std::string flag = ("--at " + name + "=" + llvm::Twine(value) + ": ").str();
    if (size == sizes.end())
      return makeError(flag + "no function takes a size of that name");
    if (value < size->lowest() || value > size->highest())
      return makeError(flag + "the size was compiled for " + llvm::Twine(size->lowest()) + ".." +
                       llvm::Twine(size->highest()));
  }
  return Error::success();
}

Expected<Timings> benchmark(Runner &runner, const Library *library, int64_t threads,
                            BenchmarkOptions options) {
  return Benchmark(runner, library, std::move(options)).measure(threads);
}

} // namespace ingot
