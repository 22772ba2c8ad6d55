// Scaling and moving images of `[batch, height, width, channels]` with a reconstruction kernel.
//
// Unlike in `resize`, the scale need not be the ratio of the sizes, and may be fed. A pixel of the
// result is the weighted average of the pixels around `(centre - translation) / scale` in the
// input, or zero if that lies outside.

#ifndef INGOT_COMPILER_FORMULAS_RESAMPLING_H
#define INGOT_COMPILER_FORMULAS_RESAMPLING_H

#include "dialect/Tensor.h"

namespace ingot {

enum class ResamplingKernel : uint8_t {
  Box,
  Triangle,
  Gaussian,
  KeysCubic,
  MitchellCubic,
  Lanczos1,
  Lanczos3,
  Lanczos5
};

struct ResamplingOptions {
  /// Two float32 numbers each, for the height and the width. They get no gradient. That the scale
  /// is positive is checked at run time.
  Tensor scale, translation;
  ResamplingKernel kernel = ResamplingKernel::Lanczos3;
  /// Whether the kernel widens by as much as the image shrinks.
  bool antialias = true;
};

/// To the height and the width in `size`, in float32.
Tensor scaleAndTranslate(Tensor x, Dims size, const ResamplingOptions &options);

} // namespace ingot

#endif
