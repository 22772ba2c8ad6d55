// The cross-entropy between labels and the softmax of logits, `-sum(labels * logSoftmax(logits))`.
// It is computed in at least float32, and large logits do not overflow.

#ifndef INGOT_COMPILER_FORMULAS_CROSSENTROPY_H
#define INGOT_COMPILER_FORMULAS_CROSSENTROPY_H

#include "dialect/Tensor.h"

namespace ingot {

/// In the type of the logits.
struct SoftmaxLoss {
  /// `[batch]`.
  Tensor loss;
  /// `softmax(logits) - labels`, as `[batch, classes]`. It counts as the derivative of the loss by
  /// the logits even where a row's labels do not add up to one.
  Tensor gradient;
};

/// `labels` holds a probability for each class. It and `logits` broadcast to `[batch, classes]`.
SoftmaxLoss softmaxCrossEntropy(Tensor logits, Tensor labels);
/// `labels` holds the index of each row's class, which is checked at run time.
SoftmaxLoss sparseSoftmaxCrossEntropy(Tensor logits, Tensor labels);

struct LikelihoodLoss {
  /// In the shape of the labels, and at least float32. Their mean divides by the sum of the
  /// weights.
  Tensor losses, weights;
};

/// The negative log-likelihood of `labels`, which have a class for each row along the last axis of
/// `logProbabilities`. `classWeights` may be no tensor. A label that is `ignored` has no weight,
/// and any other is checked at run time.
LikelihoodLoss negativeLogLikelihood(Tensor logProbabilities, Tensor labels, Tensor classWeights,
                                     std::optional<int64_t> ignored);

} // namespace ingot

#endif
