// Interpolation along any one axis, at positions that the caller works out. Pixel `i` lies at
// position `i`, and the pixels at the ends repeat beyond them.
//
//   x = [10, 20], positions = [-0.25, 0.25, 0.75, 1.25]    linear gives [10, 12.5, 17.5, 20]

#ifndef INGOT_COMPILER_FORMULAS_INTERPOLATION_H
#define INGOT_COMPILER_FORMULAS_INTERPOLATION_H

#include "dialect/Tensor.h"

namespace ingot {

enum class Rounding : uint8_t { Down, Up, HalfDown, HalfUp };

/// The slices at a vector of positions, which are rounded.
Tensor nearestAt(Tensor x, int64_t axis, Tensor positions, Rounding rounding);

struct InterpolationOptions {
  /// The parameter `a` of Keys's cubic kernel. Without it the interpolation is linear.
  std::optional<double> cubic;
  /// Whether the taps beyond the ends leave their weight to the others.
  bool excludesOutside = false;
};

/// For floats, and a vector of positions of the same type.
Tensor interpolateAt(Tensor x, int64_t axis, Tensor positions, const InterpolationOptions &options);
/// The same with a kernel that is `width` times as wide, against aliasing where the axis shrinks.
/// That scalar is from 1 to `widest`.
Tensor averageAround(Tensor x, int64_t axis, Tensor positions, Tensor width, const Dim &widest,
                     const InterpolationOptions &options);

/// The weight that Keys's cubic kernel gives a pixel at a distance from 0 to 2.
Tensor keysWeight(Tensor distance, double a);

} // namespace ingot

#endif
