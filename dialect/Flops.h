// How much arithmetic an op stands for.

#ifndef INGOT_DIALECT_FLOPS_H
#define INGOT_DIALECT_FLOPS_H

#include "dialect/Dim.h"

#include "mlir/IR/Operation.h"

namespace ingot {

/// A multiply-add is two operations, any other function of an element one, and a move none.
Dim countFlops(mlir::Operation *op);

} // namespace ingot

#endif
