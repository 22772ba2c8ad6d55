// Resizing of `[batch, height, width, channels]` by interpolation, one axis after the other.
//
// The sampling positions are worked out in float32, as other frameworks do, because they are
// rounded to pixels. A pixel of the result reads all the taps of its method, even those of weight
// zero, and no others. That is how far a NaN or an infinity spreads.

#ifndef INGOT_COMPILER_FORMULAS_RESIZING_H
#define INGOT_COMPILER_FORMULAS_RESIZING_H

#include "dialect/Tensor.h"

namespace ingot {

enum class ResizeMethod : uint8_t {
  /// Rounds the position, or for `Asymmetric` coordinates rounds it down.
  Nearest,
  Linear,
  /// Keys's kernel. With `HalfPixel` coordinates its `a` is -0.5, and it is spread over the taps
  /// inside the image. Otherwise `a` is -0.75, and the edge repeats.
  Cubic,
  /// The average over the stretch of the input that a pixel covers, in float32.
  Area,
};

/// Where the result's pixels lie in the input. The examples take 2 pixels to 4.
enum class ResizeCoordinates : uint8_t {
  /// The first pixels coincide: 0, 0.5, 1, 1.5.
  Asymmetric,
  /// So do the last: 0, 1/3, 2/3, 1.
  AlignCorners,
  /// The outer edges of the images coincide: -0.25, 0.25, 0.75, 1.25.
  HalfPixel,
};

struct ResizeOptions {
  ResizeMethod method = ResizeMethod::Linear;
  ResizeCoordinates coordinates = ResizeCoordinates::Asymmetric;
};

/// To the height and the width in `size`. Any method but `Nearest` needs floats.
Tensor resize(Tensor x, Dims size, const ResizeOptions &options);

/// Fails unless `x` is such images, and neither they nor `size` are empty or too large. True if
/// there has been no error at all.
bool canResize(Tensor x, Dims size);

} // namespace ingot

#endif
