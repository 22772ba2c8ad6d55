#include "compiler/formulas/Resampling.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Resizing.h"
#include "compiler/formulas/Spans.h"

#include <cfloat>
#include <numbers>

namespace ingot {

static double radiusOf(ResamplingKernel kernel) {
  switch (kernel) {
  case ResamplingKernel::Box:
  case ResamplingKernel::Triangle:
  case ResamplingKernel::Lanczos1:
    return 1;
  case ResamplingKernel::Gaussian:
    return 1.5;
  case ResamplingKernel::KeysCubic:
  case ResamplingKernel::MitchellCubic:
    return 2;
  case ResamplingKernel::Lanczos3:
    return 3;
  case ResamplingKernel::Lanczos5:
    return 5;
  }
  llvm_unreachable("unknown kernel");
}

/// The weight of a pixel at distance `d` from a sample.
static Tensor weightAt(ResamplingKernel kernel, Tensor d) {
  double radius = radiusOf(kernel);
  auto piecewise = [&](Tensor near, Tensor far) {
    return select(d < 1, near, select(d < 2, far, 0));
  };
  switch (kernel) {
  case ResamplingKernel::Box:
    return 0.5 + 0.5 * sign(0.5 - d);
  case ResamplingKernel::Triangle:
    return maximum(1 - d, 0);
  case ResamplingKernel::Gaussian:
    return select(d < radius, exp(-2 * square(d)), 0);
  case ResamplingKernel::KeysCubic:
    return piecewise((1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2);
  case ResamplingKernel::MitchellCubic:
    return piecewise(((21 * d - 36) * d * d + 16) / 18, (((36 - 7 * d) * d - 60) * d + 32) / 18);
  case ResamplingKernel::Lanczos1:
  case ResamplingKernel::Lanczos3:
  case ResamplingKernel::Lanczos5: {
    Tensor angle = std::numbers::pi * d;
    return select(d > radius, 0,
                  select(d <= 1e-3, 1, radius * sin(angle) * sin(angle / radius) / square(angle)));
  }
  }
  llvm_unreachable("unknown kernel");
}

static Tensor scaleAxis(Tensor x, int64_t axis, Dim count, const ResamplingOptions &options) {
  constexpr double kLeastTotalWeight = 1000 * FLT_MIN;
  Builder &builder = x.builder();
  auto entry = [&](Tensor pair) { return stopGradient(sliceAt(pair, 0, axis - 1)); };
  builder.check(entry(options.scale) > 0, "needs a positive scale");
  Dim size = x.dim(axis);
  Tensor step = 1 / entry(options.scale);
  Tensor sample =
      (builder.iota(DType::F32, {count, 1}, 0) + 0.5) * step - step * entry(options.translation);
  Tensor width = options.antialias ? maximum(step, 1) : step.scalar(1);
  Tensor reach = radiusOf(options.kernel) * width;
  Tensor isInside = (sample >= 0) & (sample <= size);
  Tensor first = select(isInside, clamp(unary(Unary::Ceil, sample - reach - 0.5), 0, size - 1), 0);
  Tensor last = clamp(floor(sample + reach - 0.5), 0, size - 1);
  Tensor length = minimum(2 * unary(Unary::Ceil, reach) + 1, Dim(size.highest()));

  // A scale that only a call knows may make a span as long as the axis.
  std::optional<int64_t> taps = findTapCount(length);
  Tensor source = builder.iota(DType::F32, {count, taps ? *taps : size}, 1);
  if (taps)
    source = source + first;
  Tensor weights = weightAt(options.kernel, abs((source + 0.5 - sample) * (1 / width)));
  weights = select(isInside & (source >= first) & (source <= last), weights, 0);
  Tensor total = sum(weights, 1);
  Spans spans = {cast(source, DType::I32),
                 select(abs(total) >= kLeastTotalWeight, weights / total, 0),
                 (source >= first) & (source < minimum(first + length, size))};
  if (!taps)
    return applyAsProducts(spans, x, axis);
  std::optional<Tensor> proxy = applyAsScatter(spans, x, axis);
  Tensor y = applyAsGather(spans, x, axis);
  return proxy ? surrogate(y, *proxy) : y;
}

Tensor scaleAndTranslate(Tensor x, Dims size, const ResamplingOptions &options) {
  if (!canResize(x, size))
    return x;
  x = cast(x, DType::F32);
  for (int64_t axis : {1, 2})
    x = scaleAxis(x, axis, size[axis - 1], options);
  return x;
}

} // namespace ingot
