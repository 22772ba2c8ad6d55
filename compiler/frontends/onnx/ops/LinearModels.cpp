// The linear models and support vector machines of `ai.onnx.ml`.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/SupportVectors.h"
#include "compiler/frontends/onnx/ops/Predictions.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

/// An attribute as a matrix with `rows` rows, and a column for each feature.
static Tensor rowsOf(Node &node, llvm::StringRef name, int64_t rows) {
  node.require(rows > 0, "needs at least one row in its attribute '" + name + "'");
  return floatsAsTensor(node, name, {rows, -1});
}

static Tensor linearScores(Node &node, int64_t count) {
  Tensor x = featuresOf(node), weights = rowsOf(node, "coefficients", count);
  // Some early exports declare too few features, and ONNX Runtime runs them all the same.
  if (x.dim(1).isFixed() && always(x.dim(1) < weights.dim(1)) && !node.failed()) {
    mlir::emitWarning(node.builder.getLoc())
        << "has coefficients for " << toString(weights.dim(1)) << " features, but gets "
        << toString(x.shape()) << "; like ONNX Runtime, it uses only the first of them";
    weights = reshape(sliceAxis(flattened(weights), 0, 0, count * x.dim(1)), {count, x.dim(1)});
  }
  Tensor scores = matmul(x, transposed(weights));
  return node.floatsAttr("intercepts").empty()
             ? scores
             : scores + floatsAsTensor(node, "intercepts", Dim(count));
}

static Tensor importLinearRegressor(Node &node) {
  return transformScores(linearScores(node, node.intAttr("targets", 1)), postTransformOf(node));
}

static EdgeValues importLinearClassifier(Node &node) {
  // It only says how the model was trained.
  node.ignoreAttr("multi_class");
  ClassLabels labels(node, "classlabels_ints");
  int64_t count = std::ssize(node.floatsAttr("intercepts"));
  Tensor scores = linearScores(node, count > 0 ? count : labels.size());
  if (count == 1 && labels.size() == 2)
    return {labels.at(scores > 0), scoresOfBoth(node, scores, /*isProbability=*/true)};
  node.require(scores.dim(1) == labels.size() && labels.size() > 1,
               "needs an intercept for each of two or more classes");
  return {labels.ofBest(scores), transformScores(scores, postTransformOf(node))};
}

static SvmKernel kernelOf(Node &node) {
  std::array<llvm::StringRef, 4> names = {"LINEAR", "POLY", "RBF", "SIGMOID"};
  auto position = llvm::find(names, node.choice("kernel_type", names)) - names.begin();
  llvm::SmallVector<double> parameters = node.floatsAttr("kernel_params");
  if (!node.require(parameters.empty() || parameters.size() == 3, "needs three kernel parameters"))
    return {};
  parameters.resize(3);
  return {static_cast<SvmKernel::Kind>(position), parameters[0], parameters[1], parameters[2]};
}

/// With no support vectors, the coefficients are those of a linear model with one intercept.
static Tensor primalScores(Node &node, int64_t count) {
  for (llvm::StringRef name :
       {"kernel_type", "kernel_params", "support_vectors", "prob_a", "prob_b"})
    node.ignoreAttr(name);
  return matmul(featuresOf(node), transposed(rowsOf(node, "coefficients", count))) +
         sliceAxis(floatsAsTensor(node, "rho"), 0, 0, 1);
}

static Tensor kernelsOf(Node &node, int64_t count) {
  Tensor x = featuresOf(node), vectors = rowsOf(node, "support_vectors", count);
  node.require(equal(x.dim(1), vectors.dim(1)),
               "needs " + toString(vectors.dim(1)) + " features, not " + toString(x.shape()));
  return kernelMatrix(x, vectors, kernelOf(node));
}

static Tensor importSvmRegressor(Node &node) {
  int64_t count = node.intAttr("n_supports", 0);
  Tensor scores = count == 0 ? primalScores(node, 1)
                             : matmul(kernelsOf(node, count),
                                      floatsAsTensor(node, "coefficients", {count, 1})) +
                                   floatsAsTensor(node, "rho", Dim(1));
  node.choice("post_transform", {"NONE"});
  return node.flag("one_class") ? select(scores > 0, scores.scalar(1), -1) : scores;
}

static EdgeValues importSvmClassifier(Node &node) {
  ClassLabels labels(node, "classlabels_ints");
  IntVector counts = node.intsAttr("vectors_per_class");
  int64_t classes = labels.size();
  Dim vectors = 0, pairs = Dim(classes) * (classes - 1) / 2;
  for (int64_t count : counts)
    vectors += node.builder.notNegative(count);
  if (vectors == 0) {
    Tensor scores = primalScores(node, classes);
    return {labels.ofBest(scores), transformScores(scores, postTransformOf(node))};
  }

  Tensor coefficients = floatsAsTensor(node, "coefficients", {classes - 1, vectors});
  Tensor intercepts = floatsAsTensor(node, "rho", pairs);
  if (!node.require(classes > 1 && std::ssize(counts) == classes,
                    "needs a number of vectors for each of two or more classes"))
    return {};
  Tensor decisions =
      pairwiseDecisions(kernelsOf(node, vectors.value()), coefficients, counts) + intercepts;
  EdgeValue winners = labels.ofBest(countWins(decisions, classes));
  node.ignoreAttr("prob_b");
  if (!node.floatsAttr("prob_a").empty()) {
    // Platt scaling.
    Tensor pairwise = sigmoid(-(decisions * floatsAsTensor(node, "prob_a", pairs) +
                                floatsAsTensor(node, "prob_b", pairs)));
    return {winners,
            transformScores(coupleProbabilities(pairwise, classes), postTransformOf(node))};
  }
  if (classes > 2)
    return {winners, transformScores(decisions, postTransformOf(node))};
  return {winners, scoresOfBoth(node, decisions, postTransformOf(node) != PostTransform::None)};
}

void addLinearModels(Table &table) {
  table.add("ai.onnx.ml.LinearRegressor", importLinearRegressor);
  table.add("ai.onnx.ml.LinearClassifier", importLinearClassifier);
  table.add("ai.onnx.ml.SVMRegressor", importSvmRegressor);
  table.add("ai.onnx.ml.SVMClassifier", importSvmClassifier);
}

} // namespace ingot::onnx
