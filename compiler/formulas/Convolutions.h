// Relatives of the dialect's `conv` that slide a filter over `[batch, space..., channels]`.

#ifndef INGOT_COMPILER_FORMULAS_CONVOLUTIONS_H
#define INGOT_COMPILER_FORMULAS_CONVOLUTIONS_H

#include "dialect/Tensor.h"

namespace ingot {

/// A depthwise filter is `[height, width, channels, multiplier]`. `conv` takes the same elements as
/// a grouped filter, with a group for each channel; this gives its shape.
Shape depthwiseAsGrouped(Builder &builder, Dims input, Dims filter);

/// The transposed convolution ("deconvolution") by a filter of `[taps..., out / groups, in]`. Of
/// the pixels that the filter reaches, the result has `space` from `window.low` on, and zeros if
/// they run out. `window.high` does not matter.
Tensor transposedConv(Tensor x, Tensor filter, Window window, int64_t groups, Dims space);

/// The elements of each window in a row (im2col): `[batch, positions..., taps * channels]`.
Tensor extractPatches(Tensor x, const Window &window);

/// Greyscale dilation by a filter of `[height, width, channels]`: the largest sum of a pixel and a
/// tap. A NaN never wins, and the first of equal sums gets the whole gradient.
Tensor morphologicalDilation(Tensor x, Tensor filter, const Window &window);

} // namespace ingot

#endif
