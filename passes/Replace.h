// For passes that spell single ops in other ops.

#ifndef INGOT_PASSES_REPLACE_H
#define INGOT_PASSES_REPLACE_H

#include "dialect/Tensor.h"

namespace ingot {

/// Replaces each `Op` in `root` by what `build` makes just before it, unless that is null. Fails if
/// a builder reports an error.
template <typename Op>
mlir::LogicalResult replaceEach(mlir::Operation *root,
                                llvm::function_ref<Tensor(Op, Builder &)> build) {
  mlir::WalkResult walk = root->walk([&](Op op) {
    Builder builder(op);
    Tensor result = build(op, builder);
    if (builder.failed())
      return mlir::WalkResult::interrupt();
    if (result) {
      op->getResult(0).replaceAllUsesWith(result.value());
      op->erase();
    }
    return mlir::WalkResult::advance();
  });
  return mlir::failure(walk.wasInterrupted());
}

} // namespace ingot

#endif
