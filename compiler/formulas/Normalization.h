// Normalisation: by batch, layer or group, and local response normalisation. Channels are last.
//
// Batch normalisation is `(x - mean) / sqrt(variance + epsilon) * scale + offset`, with a number of
// each for each channel. Everything is computed in at least float32; a result has the type of `x`,
// and statistics keep the wider one.

#ifndef INGOT_COMPILER_FORMULAS_NORMALIZATION_H
#define INGOT_COMPILER_FORMULAS_NORMALIZATION_H

#include "dialect/Tensor.h"

namespace ingot {

struct Moments {
  Tensor mean, variance;
};

struct BatchNormOptions {
  Tensor scale, offset;
  double epsilon = 0;
};

/// By known statistics, as in inference.
Tensor batchNorm(Tensor x, Moments moments, const BatchNormOptions &options);
/// By the statistics of `x` itself, as in training. Gives those too.
std::pair<Tensor, Moments> batchNormInTraining(Tensor x, const BatchNormOptions &options);
/// Bessel's correction, which makes the variance of each channel of `x` an unbiased estimate.
Tensor unbiasedVariance(Tensor variance, Tensor x);

struct BatchNormGradients {
  Tensor input, scale, offset;
};

/// `moments` are those that `x` was normalised by; in training, its own.
BatchNormGradients batchNormGradients(Tensor seed, Tensor x, Moments moments, Tensor scale,
                                      double epsilon, bool isTraining);

struct Standardized {
  /// In at least float32. The statistics keep the axes, with a size of one.
  Tensor value, mean, inverseDeviation;
};

/// `(x - mean) / sqrt(variance + epsilon)` by the statistics along `axes`: the core of layer and
/// instance normalisation.
Standardized standardize(Tensor x, Ints axes, double epsilon);
/// The same about a mean of zero (RMSNorm).
Standardized divideByRootMeanSquare(Tensor x, Ints axes, double epsilon);
/// Standardises each image's pixels in `groups` of neighbouring channels, in at least float32.
Tensor standardizeGroups(Tensor x, int64_t groups, double epsilon);

/// `(sum of |x| ^ p) ^ (1 / p)`, for a positive `p` and whatever `addUp` sums over.
Tensor pNorm(Tensor x, int64_t p, llvm::function_ref<Tensor(Tensor)> addUp);

struct LocalResponseOptions {
  /// How many channels on either side count. Each is a term of its own, so this is a plain number.
  int64_t radius = 0;
  double bias = 1, alpha = 1, beta = 0.5;
  /// Whether one more channel counts on the higher side.
  bool isEven = false;
};

/// LRN: `x / (bias + alpha * total) ^ beta`, where `total` is the sum of the squares within the
/// radius.
Tensor localResponseNorm(Tensor x, const LocalResponseOptions &options);

} // namespace ingot

#endif
