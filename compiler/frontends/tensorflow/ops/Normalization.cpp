// Batch normalisation and local response normalisation.

#include "compiler/formulas/Normalization.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static double epsilonOf(Node &node) { return node.floatAttr("epsilon", 1e-4f); }

/// An input with a number for each channel of `x`, whose channels are last.
static Tensor perChannel(Node &node, int64_t index, Tensor x, llvm::StringRef what) {
  return node.shaped(index, x.dim(-1), what);
}

/// The scale and the offset are the inputs from `first`.
static BatchNormOptions optionsOf(Node &node, Tensor x, int64_t first) {
  return {.scale = perChannel(node, first, x, "scale"),
          .offset = perChannel(node, first + 1, x, "offset"),
          .epsilon = epsilonOf(node)};
}

Tensor normalizeByInputs(Node &node, Tensor x, int64_t first) {
  node.ignoreAttr("exponential_avg_factor"); // Only training updates the statistics.
  x = toChannelsLast(node, x);
  BatchNormOptions options = optionsOf(node, x, first);
  // TensorFlow gives the statistics no gradient, so training leaves them alone.
  Moments moments = {stopGradient(perChannel(node, first + 2, x, "mean")),
                     stopGradient(perChannel(node, first + 3, x, "variance"))};
  return fromChannelsLast(node, batchNorm(x, moments, options));
}

/// Gives the result, the running mean and variance, and the batch's own for the gradient.
static Tensors normalizeByBatch(Node &node) {
  Tensor x = toChannelsLast(node, node.input(0));
  auto [y, moments] = batchNormInTraining(x, optionsOf(node, x, 1));
  double weight = node.floatAttr("exponential_avg_factor", 1);
  auto running = [&](int64_t index, Tensor value) {
    if (weight != 1)
      value =
          (1 - weight) * widened(perChannel(node, index, x, "running statistics")) + weight * value;
    return stopGradient(value);
  };
  return {fromChannelsLast(node, y), running(3, moments.mean),
          running(4, unbiasedVariance(moments.variance, x)), moments.mean, moments.variance};
}

static Tensors fusedBatchNorm(Node &node) {
  Tensors outputs = node.flag("is_training", true)
                        ? normalizeByBatch(node)
                        : Tensors{normalizeByInputs(node, node.input(0), 1), node.input(3),
                                  node.input(4), node.input(3), node.input(4)};
  if (node.op().ends_with("V3"))
    outputs.push_back(outputs.back().scalar(0));
  return outputs;
}

static Tensors fusedBatchNormGrad(Node &node) {
  Tensor x = toChannelsLast(node, node.input(1));
  Tensor seed = toChannelsLast(node, node.shaped(0, node.input(1).shape(), "gradient"));
  Moments moments = {perChannel(node, 3, x, "mean"), perChannel(node, 4, x, "variance")};
  auto [byInput, byScale, byOffset] =
      batchNormGradients(seed, x, moments, perChannel(node, 2, x, "scale"), epsilonOf(node),
                         node.flag("is_training", true));
  Tensor unused = node.builder.full(byScale.dtype(), {0}, 0);
  return {fromChannelsLast(node, byInput), byScale, byOffset, unused, unused};
}

static Tensor globalNormalization(Node &node) {
  Tensor x = node.input(0), variance = perChannel(node, 2, x, "variance");
  BatchNormOptions options = {.scale = node.flag("scale_after_normalization")
                                           ? perChannel(node, 4, x, "gamma")
                                           : variance.scalar(1),
                              .offset = perChannel(node, 3, x, "beta"),
                              .epsilon = node.floatAttr("variance_epsilon", 0)};
  return batchNorm(x, {perChannel(node, 1, x, "mean"), variance}, options);
}

static Tensor localResponse(Node &node, Tensor x) {
  int64_t radius = std::min(node.intAttr("depth_radius", 5), x.dim(-1).highest());
  if (!node.require(radius >= 0 && radius <= kMaxOutputs, "needs a depth_radius of zero or more"))
    return x;
  return localResponseNorm(x, {.radius = radius,
                               .bias = node.floatAttr("bias", 1),
                               .alpha = node.floatAttr("alpha", 1),
                               .beta = node.floatAttr("beta", 0.5f)});
}

void addNormalization(Table &table) {
  table.add("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3", fusedBatchNorm);
  table.add("FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3", fusedBatchNormGrad);
  table.add("BatchNormWithGlobalNormalization", globalNormalization);
  table.add("LRN", [](Node &node) { return localResponse(node, node.input(0)); });
  table.add("LRNGrad", [](Node &node) {
    return backpropagate(node.input(0), node.input(1),
                         [&](Tensor x) { return localResponse(node, x); });
  });
}

} // namespace ingot
