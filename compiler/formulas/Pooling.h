// Pools over `[batch, space..., channels]` that take more than the dialect's `pool`, which gives
// each window's maximum or sum.

#ifndef INGOT_COMPILER_FORMULAS_POOLING_H
#define INGOT_COMPILER_FORMULAS_POOLING_H

#include "dialect/Tensor.h"

namespace ingot {

/// `pool`, for a window that may be dilated too.
Tensor dilatedPool(Binary combiner, Tensor x, const Window &window);

/// Padding does not count: at a corner, a padded 3 by 3 window averages four pixels.
Tensor averagePool(Tensor x, const Window &window);
/// Padding counts as zeros, up to the amounts `countedHigh` at the ends of the axes.
Tensor averagePoolWithPadding(Tensor x, const Window &window, Dims countedHigh);
/// The gradient of `averagePool` by an input of `shape`.
Tensor averagePoolGradient(Tensor seed, const Window &window, Dims shape);

/// The maximum of each `size` neighbouring channels, as in maxout. They must divide evenly.
Tensor maxPoolChannels(Tensor x, Dim size);

/// For each window of `x`, the element of `values`, which broadcasts to `x` along the batch, at the
/// place of its first maximum.
Tensor atMaxima(Tensor values, Tensor x, const Window &window);
/// The row-major position of each window's first maximum, as `i64`: within its own image, or with
/// `countsBatch` within all of `x`.
Tensor argmaxPool(Tensor x, const Window &window, bool countsBatch);

} // namespace ingot

#endif
