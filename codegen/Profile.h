// Makes a library time each launch of a kernel, and each copy.

#ifndef INGOT_CODEGEN_PROFILE_H
#define INGOT_CODEGEN_PROFILE_H

#include "dialect/Dim.h"

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace ingot {

/// The variable that holds the timers, as `int64[launches, 3]`: nanoseconds, a count of runs, and
/// their work, which is a kernel's operations or a copy's bytes.
constexpr llvm::StringLiteral kProfileVariable = "ingot.profile";

struct TimedLaunch {
  /// Empty for a copy.
  std::string kernel;
  /// The names of the nodes that it computes.
  std::vector<std::string> nodes;
  /// The most that it has.
  int64_t tasks = 1;

  bool isCopy() const { return kernel.empty(); }
};

/// Gives a timer to each launch and each copy of a module whose kernels are generated, and lists
/// them in order.
std::vector<TimedLaunch> addTimers(mlir::ModuleOp module);

struct StepTimer {
  /// Its row of the variable.
  int64_t row;
  /// Of one run.
  Dim work;
};

/// Nothing for a step that `addTimers` has not seen.
std::optional<StepTimer> findTimer(mlir::Operation *step);

} // namespace ingot

#endif
