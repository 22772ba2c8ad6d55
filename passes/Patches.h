// A dense convolution as a product of its windows (im2col).

#ifndef INGOT_PASSES_PATCHES_H
#define INGOT_PASSES_PATCHES_H

#include "dialect/Tensor.h"

namespace ingot {

/// `[pixels, depth]`, or with several groups `[groups, pixels, depth]`.
Tensor patchesOf(Tensor x, const Window &window, int64_t groups, Operand padding = 0.0);
/// `[depth, outputs]`, or with several groups `[groups, depth, outputs]`.
Tensor filterMatrixOf(Tensor filter, int64_t groups);
/// The product of those two as the convolution's result, which has `shape`.
Tensor imageOf(Tensor product, Dims shape);
/// Whether each output has one input channel of its own, or shares that with few others.
bool isDepthwise(ConvOp op);

} // namespace ingot

#endif
