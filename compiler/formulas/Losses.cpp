#include "compiler/formulas/Losses.h"

#include "compiler/formulas/Common.h"

using namespace mlir;

namespace ingot {

Tensor meanOfAll(Tensor x) { return reshape(mean(flattened(x), 0), {}); }

Value findLogits(Loss loss, Value output) {
  Value value = output;
  while (auto reshaped = value.getDefiningOp<ReshapeOp>())
    value = reshaped.getInput();
  if (auto softmax = value.getDefiningOp<SoftmaxOp>();
      softmax && loss == Loss::CrossEntropy && !shapeOf(output).empty() &&
      shapeOf(value).back() == shapeOf(output).back())
    return softmax.getInput();
  if (auto unary = value.getDefiningOp<UnaryOp>();
      unary && loss == Loss::BinaryCrossEntropy && unary.getFunction() == Unary::Sigmoid)
    return unary.getInput();
  return output;
}

static Tensor logitsOf(Loss loss, Tensor output) {
  return reshape(output.builder().wrap(findLogits(loss, output.value())), output.shape());
}

/// The log-probability of each row's class.
static Tensor pickClasses(Tensor logProbabilities, Tensor labels) {
  Builder &builder = labels.builder();
  Dim classes = logProbabilities.dim(-1);
  Shape rows(logProbabilities.shape());
  rows.back() = 1;
  labels = cast(reshape(labels, rows), DType::I64);
  builder.check((labels >= 0.0) & (labels < classes),
                "has a label that is not a class from 0 to " + toString(classes - 1));
  return sum(select(equal(labels, builder.iota(DType::I64, classes, 0)), logProbabilities, 0.0),
             -1);
}

Tensor compareWithLabels(Loss loss, Tensor output, Tensor labels) {
  Builder &builder = output.builder();
  if (loss == Loss::CrossEntropy)
    builder.require(output.dim(-1) >= 2,
                    "has one value for each row; use --loss binary-cross-entropy");
  if (builder.failed())
    return output;
  if (loss == Loss::CrossEntropy && labels.size() == product(output.shape().drop_back()))
    return -meanOfAll(pickClasses(logSoftmax(logitsOf(loss, output)), labels));
  if (labels.size() != output.size())
    return builder.fail("has the shape " + toString(output.shape()) +
                        ", which labels of the shape " + toString(labels.shape()) + " do not fit");

  labels = cast(reshape(labels, output.shape()), output.dtype());
  if (loss == Loss::MeanSquaredError) {
    Tensor error = output - labels;
    return meanOfAll(error * error);
  }
  Tensor logits = logitsOf(loss, output);
  if (loss == Loss::CrossEntropy)
    return -meanOfAll(sum(labels * logSoftmax(logits), -1));
  return meanOfAll(activation(Activation::Softplus, logits) - labels * logits);
}

} // namespace ingot
