#include "compiler/formulas/Normalization.h"

#include "compiler/formulas/Common.h"

namespace ingot {

static IntVector allButChannels(Tensor x) { return axesBetween(0, x.rank() - 1); }
static Tensor channelMean(Tensor x) { return flattened(mean(x, allButChannels(x))); }

Tensor batchNorm(Tensor x, Moments moments, const BatchNormOptions &options) {
  Tensor scale = widened(options.scale), offset = widened(options.offset);
  Tensor average = widened(moments.mean), variance = widened(moments.variance);
  // One product and one sum for each element, which can fold into the weights before them.
  Tensor factor = scale * rsqrt(variance + options.epsilon);
  return cast(widened(x) * factor + (offset - average * factor), x.dtype());
}

std::pair<Tensor, Moments> batchNormInTraining(Tensor x, const BatchNormOptions &options) {
  Tensor wide = widened(x), average = channelMean(wide);
  Tensor centred = wide - average, variance = channelMean(square(centred));
  Tensor factor = widened(options.scale) * rsqrt(variance + options.epsilon);
  return {cast(centred * factor + widened(options.offset), x.dtype()), {average, variance}};
}

Tensor unbiasedVariance(Tensor variance, Tensor x) {
  Dim count = product(sizesAlong(x, allButChannels(x)));
  return variance * (variance.scalar(count) / maximum(count - 1, 1));
}

BatchNormGradients batchNormGradients(Tensor seed, Tensor x, Moments moments, Tensor scale,
                                      double epsilon, bool isTraining) {
  Tensor wide = widened(x);
  seed = widened(seed);
  Tensor average = widened(moments.mean), variance = widened(moments.variance);
  if (isTraining) {
    // The saved statistics are functions of `x`, which matters to a second derivative.
    average = surrogate(average, channelMean(wide));
    variance = surrogate(variance, channelMean(square(wide - average)));
  }
  Tensor inverse = rsqrt(variance + epsilon), normal = (wide - average) * inverse;
  Tensor spread =
      isTraining ? seed - channelMean(seed) - normal * channelMean(seed * normal) : seed;
  return {.input = cast(spread * (widened(scale) * inverse), x.dtype()),
          .scale = reduceAway(Binary::Add, seed * normal, allButChannels(x)),
          .offset = reduceAway(Binary::Add, seed, allButChannels(x))};
}

Tensor localResponseNorm(Tensor x, const LocalResponseOptions &options) {
  auto [radius, bias, alpha, beta] = options;
  Tensor wide = widened(x);
  Dim depth = x.dim(-1);
  Tensor squares = padAxis(square(wide), 0, -1, radius, radius);
  Tensor total = sliceAxis(squares, -1, 0, depth);
  for (int64_t shift = 1; shift <= 2 * radius; ++shift)
    total = total + sliceAxis(squares, -1, shift, depth);
  Tensor base = bias + alpha * total;
  // The usual exponents need no general power.
  Tensor factor = beta == 0.5    ? rsqrt(base)
                  : beta == 0.75 ? rsqrt(base * sqrt(base))
                                 : pow(base, -beta);
  return cast(wide * factor, x.dtype());
}

} // namespace ingot
