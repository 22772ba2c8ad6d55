// Normalisation of every kind, with the forms that ONNX Runtime fuses with a sum before them.

#include "compiler/formulas/Normalization.h"
#include "compiler/formulas/Activations.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Quantization.h"
#include "compiler/formulas/Slicing.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

using llvm::StringRef;

namespace ingot::onnx {

constexpr float kUsualEpsilon = 1e-5f, kBertEpsilon = 1e-12f;

static double epsilonOf(Node &node, float fallback = kUsualEpsilon) {
  return node.floatAttr("epsilon", fallback);
}

static Tensors batchNormalization(Node &node) {
  Tensor input = node.input(0);
  // Before opset 9, each pixel may have numbers of its own.
  bool isByPixel = !node.flag("spatial", true) && input.rank() > 2;
  Tensor x = input.rank() < 2 ? expandDims(input, 1) : input;
  x = isByPixel ? reshape(x, {x.dim(0), product(x.shape().drop_front())}) : channelsLast(x);
  auto restored = [&](Tensor y) {
    return isByPixel || input.rank() < 2 ? reshape(y, input.shape()) : channelsFirst(y);
  };
  auto perChannel = [&](int64_t index, StringRef what) {
    Dim channels = x.dim(-1);
    Dims shape = isByPixel ? input.shape().drop_front() : Dims(channels);
    return flattened(node.shaped(index, shape, what));
  };
  auto typed = [&](Tensor parameter) { return cast(parameter, widened(x).dtype()); };
  BatchNormOptions options = {.scale = typed(perChannel(1, "scale")),
                              .offset = typed(perChannel(2, "bias")),
                              .epsilon = epsilonOf(node)};
  // The running statistics are no weights, so training leaves them alone.
  Moments running = {stopGradient(typed(perChannel(3, "mean"))),
                     stopGradient(typed(perChannel(4, "variance")))};
  double momentum = node.floatAttr("momentum", 0.9f);
  if (!node.flag("training_mode", node.opset() < 14 && node.numOutputs() > 1))
    return {restored(batchNorm(x, running, options))};

  auto [y, own] = batchNormInTraining(x, options);
  auto like = [&](int64_t index, Tensor value) {
    return reshape(cast(stopGradient(value), node.input(index).dtype()), node.input(index).shape());
  };
  auto blend = [&](Tensor old, Tensor batch) { return momentum * old + (1 - momentum) * batch; };
  return {restored(y), like(3, blend(running.mean, own.mean)),
          like(4, blend(running.variance, own.variance)), like(3, own.mean), like(4, own.variance)};
}

/// Scales and shifts a standardised tensor. There need be no `bias`.
static Tensor affine(Tensor normal, Tensor scale, Tensor bias, DType dtype) {
  auto fitted = [&](Tensor x) { return broadcast(cast(x, normal.dtype()), normal.shape()); };
  Tensor scaled = normal * fitted(scale);
  return cast(bias ? scaled + fitted(bias) : scaled, dtype);
}

static Tensor instanceNormalization(Node &node) {
  Tensor x = node.input(0);
  auto perChannel = [&](int64_t index, StringRef what) {
    return alongAxis(node.shaped(index, x.dim(1), what), x, 1);
  };
  Tensor scale = perChannel(1, "scale"), bias = perChannel(2, "bias");
  if (node.failed())
    return x;
  Tensor normal = standardize(x, axesBetween(2, x.rank()), epsilonOf(node)).value;
  return affine(normal, scale, bias, x.dtype());
}

static Tensor groupNormalization(Node &node) {
  Tensor x = channelsLast(node.input(0));
  int64_t groups = node.intAttr("num_groups");
  node.ignoreAttr("stash_type"); // Nothing is computed in less than float32.
  Tensor normal = standardizeGroups(x, groups, epsilonOf(node));
  if (node.failed())
    return x;
  // Before opset 21, the channels of a group share their numbers.
  auto perChannel = [&](int64_t index, StringRef what) {
    return node.opset() < 21 ? repeatEach(node.shaped(index, {groups}, what), 0, x.dim(-1) / groups)
                             : node.shaped(index, x.dim(-1), what);
  };
  return channelsFirst(affine(normal, perChannel(1, "scale"), perChannel(2, "bias"), x.dtype()));
}

/// ONNX Runtime's form, as Stable Diffusion has it, with an optional sum before and a SiLU after.
static Tensors fusedGroupNorm(Node &node) {
  bool isLast = node.flag("channels_last", true);
  auto moved = [&](Tensor images) { return isLast ? images : channelsLast(images); };
  auto restored = [&](Tensor images) { return isLast ? images : channelsFirst(images); };
  Tensor x = moved(node.input(0, 4, "input"));
  if (Tensor skip = node.optionalInput(3))
    x = x +
        broadcast(skip.rank() == 2 ? expandDims(expandDims(skip, 1), 1) : moved(skip), x.shape());
  x = plusBias(node, x, 4);
  Tensor normal = standardizeGroups(x, node.intAttr("groups"), epsilonOf(node));
  Tensor y = affine(normal, node.input(1), node.input(2), normal.dtype());
  return {restored(cast(node.flag("activation") ? swish(y) : y, x.dtype())), restored(x)};
}

static bool isRootMeanSquare(Node &node) {
  return node.op().contains("Simplified") || node.op().starts_with("RMS");
}

static Standardized standardizeFrom(Node &node, Tensor x, int64_t axis, double epsilon) {
  IntVector axes = axesBetween(x.axis(axis), x.rank());
  return isRootMeanSquare(node) ? divideByRootMeanSquare(x, axes, epsilon)
                                : standardize(x, axes, epsilon);
}

static Tensors layerNormalization(Node &node) {
  Tensor x = node.input(0), scale = node.input(1);
  auto [normal, average, inverse] =
      standardizeFrom(node, x, node.intAttr("axis", -1), epsilonOf(node));
  Tensor y = affine(normal, scale, node.optionalInput(2), scale.dtype());
  DType stash = node.typeAttr("stash_type", DType::F32);
  if (isRootMeanSquare(node))
    return {y, cast(inverse, stash)};
  return {y, cast(average, stash), cast(inverse, stash)};
}

static Tensors skipLayerNormalization(Node &node) {
  Tensor x = node.input(0);
  bool hasOffset = !isRootMeanSquare(node);
  x = plusBias(node, x + broadcast(node.input(1), x.shape()), hasOffset ? 4 : 3);
  auto [normal, average, inverse] = standardizeFrom(node, x, -1, epsilonOf(node, kBertEpsilon));
  Tensor y = affine(normal, node.input(2), hasOffset ? node.optionalInput(3) : Tensor(), x.dtype());
  return {y, cast(average, DType::F32), cast(inverse, DType::F32), x};
}

/// BERT's first layer: the sum of the embeddings of each word, its position and its segment.
static Tensors embedLayerNormalization(Node &node) {
  Tensor words = node.input(0, 2, "input_ids");
  // The quantised form has five scales and then five zero points, in place of the positions.
  bool isQuantized = node.op().starts_with("Q");
  auto real = [&](int64_t index, Tensor x) {
    return isQuantized ? dequantizeAffine(x, {node.scalar(index + 6, "scale"),
                                              node.scalar(index + 11, "zero point")})
                       : x;
  };
  auto embed = [&](int64_t index, Tensor ids, StringRef what) {
    Tensor table = real(index, node.input(index, 2, "embeddings"));
    return gather(table, checkedIndices(ids, table.dim(0), what), 0);
  };
  Tensor positions = !isQuantized && node.hasInput(8) ? node.input(8) : positionsAlong(words, 1);
  Tensor x = embed(2, words, "a word");
  x = x + broadcast(embed(3, positions, "a position"), x.shape());
  if (node.hasInput(1))
    x = x + embed(4, node.shaped(1, words.shape(), "segment_ids"), "a segment");
  Tensor normal = standardize(x, -1, epsilonOf(node, kBertEpsilon)).value;

  node.ignoreAttr("mask_index_type"); // It only says whether the next output is used.
  Tensor lengths = node.builder.full(DType::I32, words.dim(0), 0);
  if (node.hasInput(7))
    lengths = reduceAway(Binary::Add,
                         cast(equal(node.shaped(7, words.shape(), "mask"), 1), DType::I32), 1);
  return {affine(normal, real(5, node.input(5)), real(6, node.input(6)), x.dtype()), lengths, x};
}

static Tensor lpNormalization(Node &node) {
  Tensor input = node.input(0), x = widened(input);
  int64_t axis = node.intAttr("axis", -1);
  Tensor norm = pNorm(x, node.intAttr("p", 2), [&](Tensor powers) { return sum(powers, axis); });
  return cast(x / select(equal(norm, 0), INFINITY, norm), input.dtype());
}

static Tensor meanVarianceNormalization(Node &node) {
  constexpr double kLeastDeviation = 1e-9;
  Tensor input = node.input(0), x = widened(input);
  IntVector axes = node.has("axes") ? node.intsAttr("axes") : IntVector{0, 2, 3};
  Tensor centred = x - mean(x, axes);
  return cast(centred / (sqrt(mean(square(centred), axes)) + kLeastDeviation), input.dtype());
}

static Tensor imageScaler(Node &node) {
  Tensor x = node.input(0, 4, "input");
  llvm::SmallVector<double> bias = node.floatsAttr("bias");
  if (!node.require(equal(x.dim(1), std::ssize(bias)), "needs a bias for each channel"))
    return x;
  Tensor offsets = node.builder.constant(Array::fromDoubles(DType::F32, std::ssize(bias), bias));
  return x * node.floatAttr("scale", 1) + alongAxis(cast(offsets, x.dtype()), x, 1);
}

static Tensor localResponse(Node &node) {
  Tensor x = channelsLast(node.input(0));
  int64_t size = node.intAttr("size");
  if (!node.require(size > 0 && size <= kMaxOutputs, "needs a positive size"))
    return x;
  return channelsFirst(
      localResponseNorm(x, {.radius = std::min((size - 1) / 2, x.dim(-1).highest()),
                            .bias = node.floatAttr("bias", 1),
                            .alpha = node.floatAttr("alpha", 1e-4f) / static_cast<double>(size),
                            .beta = node.floatAttr("beta", 0.75f),
                            .isEven = size % 2 == 0}));
}

void addNormalization(Table &table) {
  table.add("BatchNormalization", batchNormalization);
  table.add("InstanceNormalization", instanceNormalization);
  table.add("GroupNormalization", groupNormalization);
  table.add("com.microsoft.GroupNorm com.microsoft.SkipGroupNorm", fusedGroupNorm);
  table.add("LayerNormalization RMSNormalization SimplifiedLayerNormalization", layerNormalization);
  table.add("com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization",
            skipLayerNormalization);
  table.add("com.microsoft.EmbedLayerNormalization com.microsoft.QEmbedLayerNormalization",
            embedLayerNormalization);
  table.add("LpNormalization", lpNormalization);
  table.add("MeanVarianceNormalization", meanVarianceNormalization);
  table.add("ImageScaler", imageScaler);
  table.add("LRN", localResponse);
}

} // namespace ingot::onnx
