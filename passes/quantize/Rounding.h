// Rounds arrays of float32 weights to narrow numbers.

#ifndef INGOT_PASSES_QUANTIZE_ROUNDING_H
#define INGOT_PASSES_QUANTIZE_ROUNDING_H

#include "dialect/Array.h"

namespace ingot {

/// The weights along the depth that share a 4-bit scale.
constexpr int64_t kInt4Block = 32;

/// A weight is its level times its block's scale.
struct RoundedWeights {
  /// `[matrices, depth, channels]`
  Array levels;
  /// `[matrices, blocks, channels]`; empty for floats.
  Array scales;
  /// The weights along the depth in a block. The last block may have fewer.
  int64_t block = 0;
};

/// The greatest magnitude. It is not finite if any element is not.
float findGreatestMagnitude(const Array &weights);

/// The other functions take finite weights in the shape `[matrices, depth, channels]`.
RoundedWeights roundToFloat(const Array &weights, DType dtype);
/// With a scale for each channel. With `smallPairs`, the levels at the depths `2 * i` and
/// `2 * i + 1` add up to at most 128 in magnitude, so that their products with bytes fit 16 bits.
RoundedWeights roundToInt8(const Array &weights, bool smallPairs);
/// To the levels -8 to 7, with a scale for each block that is searched for the least squared error.
RoundedWeights roundToInt4(const Array &weights);

} // namespace ingot

#endif
