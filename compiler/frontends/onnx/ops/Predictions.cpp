#include "compiler/frontends/onnx/ops/Predictions.h"

#include "compiler/formulas/Common.h"

#include <numbers>

namespace ingot::onnx {

Tensor featuresOf(Node &node, DType dtype) {
  Tensor x = node.input(0);
  return cast(x.rank() == 1 ? expandDims(x, 0) : node.input(0, 2, "features"), dtype);
}

Tensor floatsAsTensor(Node &node, llvm::StringRef name, Dims shape) {
  llvm::SmallVector<double> values = node.floatsAttr(name);
  Dim size = product(shape);
  if (!node.require(always(size < 0) ? divides(-size, values.size()) : size == values.size(),
                    "needs its attribute '" + name + "' to fill the shape " + toString(shape) +
                        ", but it has " + llvm::Twine(values.size()) + " numbers"))
    return node.invalid();
  return reshape(node.builder.constant(Array::fromDoubles(DType::F32, std::ssize(values), values)),
                 shape);
}

PostTransform postTransformOf(Node &node) {
  std::array<llvm::StringRef, 5> names = {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"};
  auto position = llvm::find(names, node.choice("post_transform", names)) - names.begin();
  return node.failed() ? PostTransform::None : static_cast<PostTransform>(position);
}

/// By Winitzki's approximation of the inverse error function, as in ONNX's own reference.
static Tensor probit(Tensor p) {
  constexpr double kShape = 0.147;
  Tensor x = 2 * p - 1, logarithm = log((1 - x) * (1 + x));
  Tensor middle = 2 / (std::numbers::pi * kShape) + logarithm / 2;
  return sign(x) * sqrt(2 * (sqrt(square(middle) - logarithm / kShape) - middle));
}

/// A score of zero stays zero.
static Tensor softmaxOfNonZeros(Tensor scores) {
  constexpr double kZero = 1e-7;
  Tensor largest = reduce(Binary::Max, scores, {1});
  Tensor isZero = abs(scores) <= kZero;
  Tensor powers = select(isZero, scores * exp(-largest), exp(scores - largest));
  return powers / sum(select(isZero, 0, powers), {1});
}

Tensor transformScores(Tensor scores, PostTransform transform) {
  if (scores.dim(1) == 1 && transform != PostTransform::Probit)
    return scores;
  switch (transform) {
  case PostTransform::None:
    return scores;
  case PostTransform::Softmax:
    return softmax(scores);
  case PostTransform::Logistic:
    return sigmoid(scores);
  case PostTransform::SoftmaxZero:
    return softmaxOfNonZeros(scores);
  case PostTransform::Probit:
    return probit(scores);
  }
  llvm_unreachable("not a transform");
}

Tensor scoresOfBoth(Node &node, Tensor score, bool isProbability) {
  PostTransform transform = postTransformOf(node);
  node.require(transform != PostTransform::Probit,
               "cannot take PROBIT of one score for two classes");
  if (transform == PostTransform::Logistic)
    return sigmoid(concat({-score, score}, 1));
  return concat({isProbability ? 1 - score : -score, score}, 1);
}

ClassLabels::ClassLabels(Node &node, llvm::StringRef integers)
    : numbers(node.intsAttr(integers)),
      count(std::ssize(numbers) + std::ssize(node.stringsAttr("classlabels_strings"))) {
  node.require(count > 0 && (numbers.empty() || count == std::ssize(numbers)),
               "needs class labels, as either integers or strings");
}

EdgeValue ClassLabels::at(Tensor positions) const {
  if (numbers.empty())
    return Unavailable{"class labels that are strings"};
  return gather(positions.builder().integers(DType::I64, numbers),
                flattened(cast(positions, DType::I32)), 0);
}

EdgeValue ClassLabels::ofBest(Tensor scores) const {
  return at(firstExtreme(Binary::Max, scores, 1));
}

} // namespace ingot::onnx
