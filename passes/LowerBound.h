// A small range analysis: how far from negative a tensor of floats is known to stay.

#ifndef INGOT_PASSES_LOWERBOUND_H
#define INGOT_PASSES_LOWERBOUND_H

#include "mlir/IR/Value.h"

namespace ingot {

/// No element but a NaN is less than this. It is minus infinity unless the last few ops show more:
/// `x * x + 0.5` gives 0.5, and `1 + exp(x)` gives 1. It holds at the sizes where no sum is empty.
double lowerBoundOf(mlir::Value value);

} // namespace ingot

#endif
