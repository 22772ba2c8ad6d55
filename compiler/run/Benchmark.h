// Times a compiled library, and each of its kernels if it has timers.

#ifndef INGOT_COMPILER_RUN_BENCHMARK_H
#define INGOT_COMPILER_RUN_BENCHMARK_H

#include "codegen/Profile.h"
#include "compiler/run/Runner.h"

namespace ingot {

struct KernelTiming {
  TimedLaunch launch;
  /// These are for one call of the function. A kernel in a loop runs several times. The work is a
  /// kernel's operations, or a copy's bytes.
  double seconds, runs, work;
  /// Of the time of all kernels and copies.
  double share = 0;

  double gigaflops() const { return seconds > 0 ? work / seconds * 1e-9 : 0; }
};

struct Timings {
  double median() const { return samples[samples.size() / 2]; }

  std::string function;
  int64_t threads;
  /// The call's named sizes, in the function's order.
  std::vector<std::pair<std::string, int64_t>> callSizes;
  /// A library that is loaded from a file does not tell these.
  std::optional<ProgramSizes> sizes;
  /// The seconds of one call, in ascending order.
  std::vector<double> samples;
  /// With the copies, in the order that they run; empty without a profile.
  std::vector<KernelTiming> kernels;
};

struct BenchmarkOptions {
  /// How long to measure.
  int64_t milliseconds = 1000;
  /// The size of `?`, unless an input tells it.
  int64_t batch = 1;
  /// Likewise for named sizes. One that has no value takes its highest.
  SizeValues sizes;
  /// The functions to call after `init`, of which the last is timed. If there are none, that is
  /// `step`, or else the last of all.
  std::vector<std::string> functions;
  /// By feed. The others get random values.
  llvm::StringMap<Array> inputs;
};

/// Whether each of the sizes that `--at` gives is one that a function takes, within its bounds.
llvm::Error checkSizeValues(const Interface &interface, const SizeValues &values);

/// `runner` has `library` loaded, on that many `threads`. That is null for one from a file.
llvm::Expected<Timings> benchmark(Runner &runner, const Library *library, int64_t threads,
                                  BenchmarkOptions options);

} // namespace ingot

#endif
