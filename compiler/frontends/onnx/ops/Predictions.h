// What the regressors and classifiers of `ai.onnx.ml` share. Where the standard is silent, as on a
// classifier of two classes with one score, they do what ONNX Runtime does.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_PREDICTIONS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_PREDICTIONS_H

#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

/// The first input as a matrix of `dtype`. A vector is one row.
Tensor featuresOf(Node &node, DType dtype = DType::F32);
/// An attribute of floats as a tensor of `shape`, in which one size may be -1.
Tensor floatsAsTensor(Node &node, llvm::StringRef name, Dims shape = {-1});

/// In the order of their numbers in `TreeEnsemble`.
enum class PostTransform : uint8_t { None, Softmax, Logistic, SoftmaxZero, Probit };

PostTransform postTransformOf(Node &node);
/// A single column of scores only takes `Probit`.
Tensor transformScores(Tensor scores, PostTransform transform);
/// The scores of two classes from the one of the second, which is a probability or else a margin.
Tensor scoresOfBoth(Node &node, Tensor score, bool isProbability);

class ClassLabels {
public:
  /// `integers` names the attribute that has them unless they are strings.
  ClassLabels(Node &node, llvm::StringRef integers);

  int64_t size() const { return count; }
  /// The labels for a column of positions, which may be booleans.
  EdgeValue at(Tensor positions) const;
  EdgeValue ofBest(Tensor scores) const;

private:
  IntVector numbers;
  int64_t count;
};

} // namespace ingot::onnx

#endif
