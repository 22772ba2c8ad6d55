#ifndef INGOT_PASSES_DIFFERENTIATE_ACTIVITY_H
#define INGOT_PASSES_DIFFERENTIATE_ACTIVITY_H

#include "dialect/Ops.h"

#include "llvm/ADT/DenseSet.h"

namespace ingot {

/// The values on a path from one of `wrt` to `of` along which a gradient passes.
llvm::DenseSet<mlir::Value> findActiveValues(mlir::Value of, mlir::ValueRange wrt);

} // namespace ingot

#endif
