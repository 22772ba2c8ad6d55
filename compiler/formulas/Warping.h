// Sampling images of `[batch, height, width, channels]` at positions that are data: crops by boxes,
// and projective transforms. Pixel `i` lies at position `i`, and the arithmetic is in float32.

#ifndef INGOT_COMPILER_FORMULAS_WARPING_H
#define INGOT_COMPILER_FORMULAS_WARPING_H

#include "dialect/Tensor.h"

namespace ingot {

enum class Sampling : uint8_t { Nearest, Bilinear };

struct CropOptions {
  /// The gradient by the boxes is the bilinear one in either case.
  Sampling sampling = Sampling::Bilinear;
  /// What a sample outside the image gives.
  double outside = 0;
};

/// Gives `[boxes, size..., channels]` in float32. A row of `boxes` is `[y1, x1, y2, x2]`, where 0
/// is the first pixel and 1 the last, and holds the first and the last sample. `owners` has the
/// index of each box's image, which is checked at run time.
Tensor cropAndResize(Tensor images, Tensor boxes, Tensor owners, Dims size,
                     const CropOptions &options);

/// What lies beyond the edges of the pixels `a b c d`.
enum class FillMode : uint8_t {
  /// `k k | a b c d | k k`
  Constant,
  /// `b a | a b c d | d c`
  Reflect,
  /// `c d | a b c d | a b`
  Wrap,
  /// `a a | a b c d | d d`
  Nearest,
};

struct WarpOptions {
  Sampling sampling = Sampling::Nearest;
  FillMode fillMode = FillMode::Constant;
  /// A scalar: the constant `k`, which also stands for a point at infinity.
  Tensor outside;
};

/// Gives `[batch, size..., channels]`. `transforms` has a row for each image, or one for all, with
/// eight entries of a 3 by 3 matrix whose ninth is one. It maps `[x, y, 1]` of the result to the
/// image.
Tensor transformProjectively(Tensor images, Tensor transforms, Dims size,
                             const WarpOptions &options);

} // namespace ingot

#endif
