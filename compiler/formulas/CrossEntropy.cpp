#include "compiler/formulas/CrossEntropy.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"

namespace ingot {

/// `weigh` sums a row's values by its labels.
static SoftmaxLoss crossEntropy(Tensor input, Tensor labels,
                                llvm::function_ref<Tensor(Tensor)> weigh) {
  Tensor logits = widened(input);
  Tensor shifted = logits - stopGradient(reduce(Binary::Max, logits, 1));
  Tensor powers = exp(shifted), total = sum(powers, 1), logTotal = log(total);
  // The second form has the derivative softmax - labels, whatever the labels add up to.
  Tensor loss =
      surrogate(weigh(logTotal - shifted), logTotal - weigh(shifted - stopGradient(logTotal)));
  return {cast(squeeze(loss, 1), input.dtype()), cast(powers / total - labels, input.dtype())};
}

SoftmaxLoss softmaxCrossEntropy(Tensor logits, Tensor labels) {
  std::tie(logits, labels) = withCommonSizes(logits, widened(labels));
  logits = broadcast(logits, broadcastShapes(logits.shape(), labels.shape()).value_or(Shape()));
  if (logits.rank() != 2)
    logits.builder().fail("needs logits and labels of shape [batch, classes]");
  return crossEntropy(logits, labels, [&](Tensor values) { return sum(labels * values, 1); });
}

SoftmaxLoss sparseSoftmaxCrossEntropy(Tensor logits, Tensor labels) {
  labels = checkedIndices(labels, logits.dim(1), "a label");
  Tensor isLabel = equal(expandDims(labels, 1), positionsAlong(logits, 1));
  return crossEntropy(logits, cast(isLabel, widened(logits).dtype()),
                      [&](Tensor values) { return sum(select(isLabel, values, 0), 1); });
}

LikelihoodLoss negativeLogLikelihood(Tensor logProbabilities, Tensor labels, Tensor classWeights,
                                     std::optional<int64_t> ignored) {
  Tensor x = widened(logProbabilities);
  labels = toIndices(labels);
  Tensor counts =
      ignored ? notEqual(labels, Dim(*ignored)) : x.builder().full(DType::Bool, labels.shape(), 1);
  labels = checkedIndices(select(counts, labels, 0), x.dim(-1), "a label");
  Tensor picked = squeeze(takeAlongLast(x, expandDims(labels, -1)), -1);
  Tensor weights =
      select(counts, classWeights ? gather(widened(classWeights), labels, 0) : x.scalar(1), 0);
  return {select(counts, -picked, 0) * weights, weights};
}

} // namespace ingot
