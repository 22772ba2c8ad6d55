// For passes that move a value out of a loop along with the views that lead to it.

#ifndef INGOT_PASSES_VIEWS_H
#define INGOT_PASSES_VIEWS_H

#include "dialect/Sizes.h"

#include "mlir/IR/Builders.h"

namespace ingot {

inline bool isDefinedOutside(mlir::Value value, mlir::Operation *op) {
  return !op->isAncestor(value.getParentRegion()->getParentOp());
}

/// Whether the value that `value` is a view of, and the sizes of those views, exist before `op`.
inline bool canCloneViewsBefore(mlir::Value value, mlir::Operation *op) {
  for (; auto view = value.getDefiningOp<ViewOp>(); value = view->getOperand(0))
    if (!hasFixedSizes(view) && usesAnyOf(view, namesDefinedIn(op)))
      return false;
  return isDefinedOutside(value, op);
}

/// Builds `value` again from the value that it is a view of.
inline mlir::Value cloneViews(mlir::Value value, mlir::OpBuilder &builder) {
  llvm::SmallVector<mlir::Operation *> views;
  for (; value.getDefiningOp<ViewOp>(); value = views.back()->getOperand(0))
    views.push_back(value.getDefiningOp());
  for (mlir::Operation *view : llvm::reverse(views)) {
    mlir::Operation *copy = builder.clone(*view);
    copy->setOperand(0, value);
    value = copy->getResult(0);
  }
  return value;
}

} // namespace ingot

#endif
