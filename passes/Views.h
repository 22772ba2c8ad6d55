// For passes that move a value out of a loop along with the views that lead to it.

#ifndef INGOT_PASSES_VIEWS_H
#define INGOT_PASSES_VIEWS_H

#include "dialect/Sizes.h"

#include "mlir/IR/Builders.h"

namespace ingot {

inline bool isDefinedOutside(mlir::Value value, mlir::Operation *op) {
  return !op->isAncestor(value.getParentRegion()->getParentOp());
}

/// Whether what `value` is a view or a decoding of, and the sizes on the way, exist before `op`.
inline bool canCloneViewsBefore(mlir::Value value, mlir::Operation *op) {
  mlir::Operation *view = value.getDefiningOp();
  if (!isFree(view) || view->getNumOperands() == 0)
    return isDefinedOutside(value, op);
  return (hasFixedSizes(view) || !usesAnyOf(view, namesDefinedIn(op))) &&
         llvm::all_of(view->getOperands(),
                      [&](mlir::Value operand) { return canCloneViewsBefore(operand, op); });
}

/// Builds `value` again from what it is a view or a decoding of.
inline mlir::Value cloneViews(mlir::Value value, mlir::OpBuilder &builder) {
  mlir::Operation *view = value.getDefiningOp();
  if (!isFree(view) || view->getNumOperands() == 0)
    return value;
  auto operands = llvm::map_to_vector(
      view->getOperands(), [&](mlir::Value operand) { return cloneViews(operand, builder); });
  mlir::Operation *copy = builder.clone(*view);
  copy->setOperands(operands);
  return copy->getResult(0);
}

} // namespace ingot

#endif
