// Reductions that are more than one combiner. The reduced axes keep a size of one.

#ifndef INGOT_COMPILER_FORMULAS_REDUCTIONS_H
#define INGOT_COMPILER_FORMULAS_REDUCTIONS_H

#include "dialect/Tensor.h"

namespace ingot {

/// The root of the sum of squares. Where that is zero, so is its gradient.
Tensor euclideanNorm(Tensor x, Ints axes);
/// `log(sum(exp(x)))`, without overflow.
Tensor logSumExp(Tensor x, Ints axes);

} // namespace ingot

#endif
