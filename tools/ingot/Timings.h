// What `ingot bench` measures, and the two ways that it shows it.

#ifndef INGOT_TOOLS_INGOT_TIMINGS_H
#define INGOT_TOOLS_INGOT_TIMINGS_H

#include "codegen/Interface.h"
#include "codegen/Profile.h"

namespace ingot {

struct KernelTiming {
  TimedLaunch launch;
  /// Both are for one call of the function. A kernel in a loop runs several times.
  double seconds, runs;

  double gigaflops() const {
    return seconds > 0 ? static_cast<double>(launch.flops) * runs / seconds * 1e-9 : 0;
  }
};

struct Timings {
  double median() const { return samples[samples.size() / 2]; }

  std::string function;
  int64_t threads;
  ProgramSizes sizes;
  /// The seconds of one call, in ascending order.
  std::vector<double> samples;
  /// In the order that they run; empty without a profile.
  std::vector<KernelTiming> kernels;
};

void printTable(llvm::raw_ostream &os, const Timings &timings);
void printJson(llvm::raw_ostream &os, const Timings &timings);

} // namespace ingot

#endif
