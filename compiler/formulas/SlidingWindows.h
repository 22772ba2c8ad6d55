// The windows of convolutions and pools, and the rules for their padding.
//
//     Window window = unpaddedWindow(builder, {3}, {2}, {1}); // VALID: 6 pixels give 2 positions.
//     window = withSamePadding(window, {6});                  // Pads 0 and 1, for 3 positions.

#ifndef INGOT_COMPILER_FORMULAS_SLIDINGWINDOWS_H
#define INGOT_COMPILER_FORMULAS_SLIDINGWINDOWS_H

#include "dialect/Tensor.h"

namespace ingot {

/// Each list has a number for each spatial axis, which must be positive.
Window unpaddedWindow(Builder &builder, Ints sizes, Ints strides, Ints dilations);

/// Pads spatial axes of the sizes `space` just enough for `ceil(size / stride)` positions. Of an
/// odd amount, the larger half goes to the end.
Window withSamePadding(Window window, Dims space);

} // namespace ingot

#endif
