// Classification losses, on scores of `[batch, classes, ...]`.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/CrossEntropy.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

namespace ingot::onnx {

/// The classes of `logProbabilities` are last.
static Tensor likelihoodLoss(Node &node, Tensor logProbabilities) {
  if (node.failed())
    return logProbabilities;
  Tensor labels = node.shaped(1, logProbabilities.shape().drop_back(), "labels");
  Tensor classWeights =
      node.hasInput(2) ? node.shaped(2, logProbabilities.dim(-1), "weights") : Tensor();
  std::optional<int64_t> ignored;
  if (node.has("ignore_index"))
    ignored = node.intAttr("ignore_index");
  auto [loss, weights] = negativeLogLikelihood(logProbabilities, labels, classWeights, ignored);
  llvm::StringRef reduction = node.choice("reduction", {"mean", "sum", "none"});
  if (reduction != "none")
    loss = reduceAll(Binary::Add, loss);
  if (reduction == "mean")
    loss = loss / reduceAll(Binary::Add, weights);
  return cast(loss, node.input(0).dtype());
}

void addLosses(Table &table) {
  table.add("NegativeLogLikelihoodLoss",
            [](Node &node) { return likelihoodLoss(node, channelsLast(node.input(0))); });
  table.add("SoftmaxCrossEntropyLoss", [](Node &node) {
    Tensor scores = node.input(0), logProbabilities = logSoftmax(channelsLast(widened(scores)));
    return Tensors{likelihoodLoss(node, logProbabilities),
                   channelsFirst(cast(logProbabilities, scores.dtype()))};
  });
}

} // namespace ingot::onnx
