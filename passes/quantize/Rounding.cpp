#include "passes/quantize/Rounding.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace ingot {

constexpr float kInt8Limit = 127, kInt4Low = -8, kInt4High = 7;
/// A scale has a finite reciprocal, and no processor flushes it to zero.
constexpr float kLeastScale = std::numeric_limits<float>::min();

/// Unlike `std::nearbyint` this is no call on any processor. It takes magnitudes up to 2^22.
static float roundToEven(float x) {
  constexpr float kNoFraction = 3 << 22;
  return (x + kNoFraction) - kNoFraction;
}

static float toLevel(float x, float low, float high) {
  return roundToEven(std::min(std::max(x, low), high));
}

float findGreatestMagnitude(const Array &weights) {
  // The bits of magnitudes are in their order, and those of a NaN come last.
  uint32_t greatest = 0;
  for (uint32_t bits : weights.elements<uint32_t>())
    greatest = std::max(greatest, bits & INT32_MAX);
  return std::bit_cast<float>(greatest);
}

RoundedWeights roundToFloat(const Array &weights, DType dtype) {
  Array narrow(dtype, weights.shape());
  withElementType(dtype, [&]<typename T>(T) {
    llvm::transform(weights.elements<float>(), narrow.elements<T>().begin(),
                    [](float weight) { return static_cast<T>(weight); });
  });
  return {narrow};
}

RoundedWeights roundToInt8(const Array &weights, bool smallPairs) {
  int64_t matrices = weights.shape()[0], depth = weights.shape()[1], channels = weights.shape()[2];
  RoundedWeights rounded{Array(DType::I8, weights.shape()),
                         Array(DType::F32, {matrices, 1, channels}), depth};
  const float *row = weights.elements<float>().data();
  int8_t *level = rounded.levels.elements<int8_t>().data();
  for (int64_t matrix : llvm::seq(matrices)) {
    auto scales = rounded.scales.elements<float>().slice(matrix * channels, channels);
    llvm::fill(scales, kLeastScale);
    for (int64_t k : llvm::seq(depth)) {
      const float *own = row + (k * channels);
      // Rounding adds at most one to a pair's 127.
      float share = smallPairs && k % 2 == 1 ? 1 / kInt8Limit : 0;
      const float *partner = own - (k % 2 * channels);
      for (int64_t channel : llvm::seq(channels)) {
        float alone = own[channel] / kInt8Limit, pair = alone + (partner[channel] * share);
        scales[channel] = std::max({scales[channel], std::fabs(alone), std::fabs(pair)});
      }
    }
    for (const float *end = row + (depth * channels); row != end; row += channels)
      for (int64_t channel : llvm::seq(channels))
        *level++ =
            static_cast<int8_t>(toLevel(row[channel] / scales[channel], -kInt8Limit, kInt8Limit));
  }
  return rounded;
}

using Block = std::array<float, kInt4Block>;

/// Tries several levels for the weight of the greatest magnitude, from just inside the range to
/// well clipped. Each gives levels for all, and those a scale by least squares. The scale is
/// negative if that weight is positive, since there is one more negative level.
static float findInt4Scale(Block block) {
  constexpr std::array<float, 9> kTrials = {-8,    -7,    -7.33F, -7.67F, -8.25F,
                                            -8.5F, -8.8F, -9.2F,  -6.6F};
  // Separate sums let the loop be vectorised.
  constexpr size_t kLanes = 8;
  float extreme = *std::ranges::max_element(block, {}, [](float x) { return std::fabs(x); });
  if (std::fabs(extreme) < -2 * kInt4Low * kLeastScale)
    return 0;
  for (float &weight : block)
    weight /= extreme;
  float best = 0, bestFit = 0;
  for (float trial : kTrials) {
    std::array<float, kLanes> products{}, squares{};
    for (size_t start = 0; start < block.size(); start += kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        float weight = block[start + lane], level = toLevel(weight * trial, kInt4Low, kInt4High);
        products[lane] += weight * level;
        squares[lane] += level * level;
      }
    }
    float total = llvm::sum_of(products), scale = total / llvm::sum_of(squares);
    if (total * scale > bestFit)
      std::tie(best, bestFit) = std::pair(scale, total * scale);
  }
  return best * extreme;
}

RoundedWeights roundToInt4(const Array &weights) {
  int64_t matrices = weights.shape()[0], depth = weights.shape()[1], channels = weights.shape()[2];
  int64_t blocks = llvm::divideCeilSigned(depth, kInt4Block);
  RoundedWeights rounded{Array(DType::I8, weights.shape()),
                         Array(DType::F32, {matrices, blocks, channels}), kInt4Block};
  const float *all = weights.elements<float>().data();
  float *scale = rounded.scales.elements<float>().data();
  int8_t *levels = rounded.levels.elements<int8_t>().data();
  for (int64_t index : llvm::seq(matrices * blocks)) {
    int64_t start = index % blocks * kInt4Block, count = std::min(kInt4Block, depth - start);
    int64_t corner = ((index / blocks * depth) + start) * channels;
    for (int64_t first = corner; first < corner + channels; ++first, ++scale) {
      Block block{};
      for (int64_t k : llvm::seq(count))
        block[k] = all[first + (k * channels)];
      *scale = findInt4Scale(block);
      for (int64_t k : llvm::seq(*scale == 0 ? 0 : count))
        levels[first + (k * channels)] =
            static_cast<int8_t>(toLevel(block[k] / *scale, kInt4Low, kInt4High));
    }
  }
  return rounded;
}

} // namespace ingot
