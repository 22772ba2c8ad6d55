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

Standardized standardize(Tensor x, Ints axes, double epsilon) {
  Tensor wide = widened(x), average = mean(wide, axes);
  Standardized result = divideByRootMeanSquare(wide - average, axes, epsilon);
  result.mean = average;
  return result;
}

Standardized divideByRootMeanSquare(Tensor x, Ints axes, double epsilon) {
  Tensor wide = widened(x), inverse = rsqrt(mean(square(wide), axes) + epsilon);
  return {wide * inverse, inverse.filled(0), inverse};
}

Tensor standardizeGroups(Tensor x, int64_t groups, double epsilon) {
  Dim channels = x.dim(-1);
  if (!require(x.builder(), (x.rank() >= 2 && groups > 0) & equal(channels % groups, 0),
               "cannot divide " + toString(channels) + " channels into " + llvm::Twine(groups) +
                   " groups"))
    return x;
  Dim pixels = product(x.shape().drop_front().drop_back());
  Tensor grouped = reshape(x, {x.dim(0), pixels, groups, channels / groups});
  return reshape(standardize(grouped, {1, 3}, epsilon).value, x.shape());
}

Tensor pNorm(Tensor x, int64_t p, llvm::function_ref<Tensor(Tensor)> addUp) {
  if (!require(x.builder(), p > 0, "needs a positive p"))
    return x;
  Tensor wide = widened(x);
  if (p == 1)
    return cast(addUp(abs(wide)), x.dtype());
  auto power = static_cast<double>(p);
  Tensor total = addUp(p == 2 ? square(wide) : pow(abs(wide), power));
  // The root's infinite slope at zero would make a NaN of the gradient.
  Tensor isZero = equal(total, 0), safe = select(isZero, 1, total);
  return cast(select(isZero, 0, p == 2 ? sqrt(safe) : pow(safe, 1 / power)), x.dtype());
}

Tensor localResponseNorm(Tensor x, const LocalResponseOptions &options) {
  auto [radius, bias, alpha, beta, isEven] = options;
  int64_t above = radius + (isEven ? 1 : 0);
  Tensor wide = widened(x);
  Dim depth = x.dim(-1);
  Tensor squares = padAxis(square(wide), 0, -1, radius, above);
  Tensor total = sliceAxis(squares, -1, 0, depth);
  for (int64_t shift = 1; shift <= radius + above; ++shift)
    total = total + sliceAxis(squares, -1, shift, depth);
  Tensor base = bias + alpha * total;
  // The usual exponents need no general power.
  Tensor factor = beta == 0.5    ? rsqrt(base)
                  : beta == 0.75 ? rsqrt(base * sqrt(base))
                                 : pow(base, -beta);
  return cast(wide * factor, x.dtype());
}

} // namespace ingot
