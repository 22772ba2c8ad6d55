#include "compiler/formulas/Interpolation.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Spans.h"
#include "dialect/Evaluator.h"

namespace ingot {

/// The slices at whole positions.
static Tensor slicesAt(Tensor x, int64_t axis, Tensor positions) {
  Tensor indices = clamp(cast(positions, DType::I64), 0, x.dim(axis) - 1);
  // Known indices may make a view, as they do when each pixel is doubled.
  std::optional<Array> known = indices ? ConstantFinder().find(indices.value()) : std::nullopt;
  return known ? take(x, known->toInts(), axis) : gather(x, indices, axis);
}

static Tensor rounded(Tensor positions, Rounding rounding) {
  Tensor below = floor(positions), fraction = positions - below;
  switch (rounding) {
  case Rounding::Down:
    return below;
  case Rounding::Up:
    return unary(Unary::Ceil, positions);
  case Rounding::HalfDown:
    return select(fraction <= 0.5, below, below + 1);
  case Rounding::HalfUp:
    return select(fraction < 0.5, below, below + 1);
  }
  llvm_unreachable("unknown rounding");
}

Tensor nearestAt(Tensor x, int64_t axis, Tensor positions, Rounding rounding) {
  return slicesAt(x, axis, rounded(positions, rounding));
}

Tensor keysWeight(Tensor distance, double a) {
  Tensor d = distance;
  return select(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1,
                ((a * d - 5 * a) * d + 8 * a) * d - 4 * a);
}

/// The pixels around each position, and their weights, as `[positions, 2 * reach]`.
static Spans spansAround(Tensor positions, const Dim &reach, Tensor width, const Dim &size,
                         const InterpolationOptions &options) {
  positions = expandDims(positions, 1);
  Tensor taps = positions.builder().iota(positions.dtype(), 2 * reach, 0);
  Tensor sources = floor(positions) + (taps - (reach - 1));
  Tensor distances = abs(sources - positions) / width;
  Tensor isRead = distances < (options.cubic ? 2 : 1);
  if (options.excludesOutside)
    isRead = isRead & (sources >= 0) & (sources < size);
  Tensor weights =
      select(isRead, options.cubic ? keysWeight(distances, *options.cubic) : 1 - distances, 0);
  Tensor total = sum(weights, 1);
  return {sources, weights / select(equal(total, 0), 1, total), isRead};
}

Tensor interpolateAt(Tensor x, int64_t axis, Tensor positions,
                     const InterpolationOptions &options) {
  if (!options.cubic) {
    Tensor below = floor(positions);
    Tensor before = slicesAt(x, axis, below), after = slicesAt(x, axis, below + 1);
    // This form keeps a constant image exact.
    return before + (after - before) * alongAxis(positions - below, before, axis);
  }
  // Four terms make a pointwise kernel, which is faster than a sum over so few.
  Spans spans = spansAround(positions, 2, positions.scalar(1), x.dim(axis), options);
  auto term = [&](int64_t tap) {
    Tensor pixels = slicesAt(x, axis, sliceAt(spans.sources, 1, tap));
    return pixels * alongAxis(sliceAt(spans.weights, 1, tap), pixels, axis);
  };
  return term(0) + term(1) + term(2) + term(3);
}

Tensor averageAround(Tensor x, int64_t axis, Tensor positions, Tensor width, const Dim &widest,
                     const InterpolationOptions &options) {
  int64_t radius = options.cubic ? 2 : 1;
  std::optional<int64_t> known = findTapCount(unary(Unary::Ceil, width * Dim(radius)));
  Spans spans =
      spansAround(positions, known ? *known : radius * widest, width, x.dim(axis), options);
  spans.sources = clamp(cast(spans.sources, DType::I64), 0, x.dim(axis) - 1);
  return applyAsGather(spans, x, axis);
}

} // namespace ingot
