// The variables that hold the state of a module.

#ifndef INGOT_PASSES_STATE_LAYOUT_H
#define INGOT_PASSES_STATE_LAYOUT_H

#include "passes/state/Appends.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace ingot {

/// What one function does with a piece of state. Either value may be null.
struct StateUse {
  mlir::Value feed, fetch;
  /// One for each of the state's parts, or none if the fetch is to be written over the state.
  llvm::SmallVector<Append, 2> appends;
};

struct StatePiece {
  /// That of the feed.
  llvm::StringRef name;
  DType dtype = DType::F32;
  /// Each size is a number or a name.
  Shape shape;
  /// Parts that grow separately have a variable each. In one variable, the second append would have
  /// to copy what the readers of the first still need.
  llvm::SmallVector<std::pair<StatePart, VariableOp>, 1> parts;
  llvm::MapVector<mlir::func::FuncOp, StateUse> uses;
};

struct StateLayout {
  /// Checks the marked arguments and results, and declares hidden variables for them.
  static mlir::FailureOr<StateLayout> create(mlir::ModuleOp module);

  std::vector<StatePiece> pieces;
  /// For each named size of the state, the `i64` that holds its value. That of a size that grows
  /// starts at zero. Any other is `kUnsetSize` until a call has written state that has it.
  llvm::SmallVector<std::pair<Dim, VariableOp>, 2> sizes;
};

constexpr int64_t kUnsetSize = -1;

/// The named sizes in the feeds of a function that are not state.
Shape findSizesBesideState(mlir::func::FuncOp function);

} // namespace ingot

#endif
