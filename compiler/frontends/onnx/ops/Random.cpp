// Random numbers. ONNX names no generator, so a seed makes the draws repeatable, but no other
// runtime gives the same.

#include "compiler/formulas/Random.h"
#include "compiler/formulas/Common.h"
#include "compiler/frontends/onnx/ops/Table.h"

#include "llvm/Support/xxhash.h"

namespace ingot::onnx {

/// The node's own stream, which moves on by `count` elements each time the node runs.
static PhiloxStream streamOf(Node &node, const Dim &count) {
  Builder &builder = node.builder;
  FunctionBuilder &function = node.context.function;
  Tensor position = function.advanceStream(node.name(), count * kBlocksPerElement);
  if (!node.has("seed"))
    return {function.instanceSeed(), position,
            builder.integer(DType::U64, static_cast<int64_t>(llvm::xxh3_64bits(node.name())))};
  int64_t seed = node.op() == "Dropout" ? node.intAttr("seed")
                                        : llvm::bit_cast<int64_t>(node.floatAttr("seed"));
  return {builder.integer(DType::U64, seed), position, builder.integer(DType::U64, 0)};
}

using Distribution = Tensor (*)(const PhiloxStream &, Tensor, DType);

/// In float64 if `dtype` is, and otherwise in float32.
static Tensor draw(Node &node, Distribution distribution, Dims shape, DType dtype) {
  Tensor index = node.builder.iota(DType::U64, product(shape), 0);
  if (!node.require(isFloat(dtype), "needs a floating-point type, not " + nameOf(dtype)))
    return index;
  return reshape(
      distribution(streamOf(node, index.size()), index, dtype == DType::F64 ? dtype : DType::F32),
      shape);
}

static Tensor drawFloats(Node &node) {
  bool isLike = node.op().ends_with("Like");
  Shape shape = isLike ? Shape(node.input(0).shape()) : toShape(node.intsAttr("shape"));
  DType dtype = node.typeAttr("dtype", isLike ? node.input(0).dtype() : DType::F32);
  if (node.op().contains("Normal"))
    return cast(draw(node, normal, shape, dtype) * node.floatAttr("scale", 1) +
                    node.floatAttr("mean", 0),
                dtype);
  double low = node.floatAttr("low", 0), high = node.floatAttr("high", 1);
  return cast(draw(node, uniform, shape, dtype) * (high - low) + low, dtype);
}

static Tensor bernoulli(Node &node) {
  Tensor chance = node.input(0);
  return cast(draw(node, uniform, chance.shape(), chance.dtype()) < widened(chance),
              node.typeAttr("dtype", chance.dtype()));
}

static Tensor multinomial(Node &node) {
  Tensor logits = node.input(0, 2, "logits");
  Dim samples = node.intAttr("sample_size", 1);
  return categorical([&] { return streamOf(node, logits.dim(0) * samples); }, logits, samples,
                     node.typeAttr("dtype", DType::I32));
}

static Tensors dropout(Node &node) {
  Tensor x = node.input(0);
  Tensor isTraining =
      node.hasInput(2) ? node.scalar(2, "training mode") : node.builder.scalar(DType::Bool, 0);
  if (std::optional<Array> known = node.findConstant(isTraining);
      known && known->doubleAt(0) == 0) {
    node.ignoreAttr("ratio");
    node.ignoreAttr("seed");
    return {x, node.builder.full(node.opset() < 10 ? x.dtype() : DType::Bool, x.shape(), 1)};
  }
  Tensor samples = draw(node, uniform, x.shape(), x.dtype());
  Tensor ratio =
      node.hasInput(1) ? cast(node.scalar(1, "ratio"), samples.dtype()) : samples.scalar(0.5);
  ratio = select(isTraining, ratio, 0);
  node.builder.check((ratio >= 0) & (ratio < 1), "needs a ratio in [0, 1)");
  Tensor isKept = samples >= ratio;
  return {cast(select(isKept, widened(x) * (1 / (1 - ratio)), 0), x.dtype()), isKept};
}

void addRandom(Table &table) {
  table.add("RandomNormal RandomNormalLike RandomUniform RandomUniformLike", drawFloats);
  table.add("Bernoulli", bernoulli);
  table.add("Multinomial", multinomial);
  table.add("Dropout", dropout);
}

} // namespace ingot::onnx
