// Makes a library time each launch of a kernel.

#ifndef INGOT_CODEGEN_PROFILE_H
#define INGOT_CODEGEN_PROFILE_H

#include "mlir/IR/BuiltinOps.h"

#include <string>
#include <vector>

namespace ingot {

/// The variable that holds the timers, as `int64[launches, 2]`: nanoseconds, and a count of runs.
constexpr llvm::StringLiteral kProfileVariable = "ingot.profile";
/// On a launch: its row of that variable.
constexpr llvm::StringLiteral kTimerAttr = "ingot.timer";

struct TimedLaunch {
  std::string kernel;
  /// The names of the nodes that it computes.
  std::vector<std::string> nodes;
  int64_t flops = 0, tasks = 1;
};

/// Gives a timer to each launch of a module whose kernels are generated, and lists them in order.
std::vector<TimedLaunch> addTimers(mlir::ModuleOp module);

} // namespace ingot

#endif
