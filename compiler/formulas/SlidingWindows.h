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

/// Where the larger half of an odd amount of padding goes.
enum class OddPadding : uint8_t { AtEnd, AtStart };
/// The part of `total` that goes before an axis.
Dim paddingBefore(const Dim &total, OddPadding odd);

/// Pads spatial axes of the sizes `space` just enough for `ceil(size / stride)` positions.
Window withSamePadding(Window window, Dims space, OddPadding odd = OddPadding::AtEnd);

/// Pads further at the end, so that the pixels that a last whole step leaves over get a window too,
/// unless that would start beyond them (PyTorch's `ceil_mode`).
Window withPartialWindows(Window window, Dims space);

} // namespace ingot

#endif
