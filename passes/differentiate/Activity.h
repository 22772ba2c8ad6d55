#ifndef INGOT_PASSES_DIFFERENTIATE_ACTIVITY_H
#define INGOT_PASSES_DIFFERENTIATE_ACTIVITY_H

#include "dialect/Ops.h"

#include "llvm/ADT/DenseSet.h"

namespace ingot {

/// The values on a path from one of `wrt` to `of` along which a gradient passes.
llvm::DenseSet<mlir::Value> findActiveValues(mlir::Value of, mlir::ValueRange wrt);

/// An op that rounds to quantised levels on a path from one of `wrt` to `of`, if there is one. No
/// value after it is active, so the gradient along that path would be lost without a word. Whatever
/// sets a gradient's route, such as a `surrogate`, cuts the path too.
mlir::Operation *findRoundingBetween(mlir::Value of, mlir::ValueRange wrt);

} // namespace ingot

#endif
