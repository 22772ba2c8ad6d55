// How a model is compiled. What of it is compiled is a `Selection`.

#ifndef INGOT_COMPILER_DRIVER_OPTIONS_H
#define INGOT_COMPILER_DRIVER_OPTIONS_H

#include "dialect/Ops.h"
#include "passes/quantize/Plan.h"

namespace ingot {

struct CompileOptions {
  /// A `UsageError` if they are wrong, or do not go together.
  llvm::Error check() const;

  /// The prefix of the library's symbols.
  std::string name = "model";
  Device device = Device::Host;
  /// No code is generated: an instance interprets the graph as it was written.
  bool interprets = false;
  /// Empty for this machine's.
  std::string triple;
  std::vector<std::string> cpus;
  /// How many iterations the gradient of a loop has room for, where the loop's own bound is
  /// unknown.
  int64_t maxIterations = 1024;
  /// Only fused multiply-adds and the order of sums may differ from the graph as written.
  bool exact = false;
  /// Rounds the weights, and perhaps the activations, to narrow numbers.
  std::optional<QuantizationPlan> quantization;
  /// The weights go to a file of their own, which each instance is given.
  bool externalWeights = false;
  bool noFusion = false;
  bool remarks = false;
  bool checkNumerics = false;
  /// The library times each of its kernels.
  bool profile = false;
  /// Where each stage is written; empty for nowhere.
  std::string dumpDirectory;
  /// The dumps hold the large constants too.
  bool dumpsWeights = false;
};

} // namespace ingot

#endif
