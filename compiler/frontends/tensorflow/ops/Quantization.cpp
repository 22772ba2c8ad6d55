// Conversions to and from quantised integers, and their imitations in floating point.

#include "compiler/formulas/Quantization.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static int64_t checkedBits(Node &node, int64_t bits, int64_t least, int64_t most) {
  bool fits =
      node.require(bits >= least && bits <= most,
                   "needs a num_bits from " + llvm::Twine(least) + " to " + llvm::Twine(most));
  return fits ? bits : least;
}

/// Inputs 1 and 2: scalars, or with an `axis` a number for each slice of `x` along that.
static RealRange givenRange(Node &node, Tensor x) {
  int64_t axis = node.intAttr("axis", -1);
  auto end = [&](int64_t index) {
    return axis == -1 ? node.scalar(index, "range") : alongAxis(node.input(index), x, axis);
  };
  return {end(1), end(2)};
}

/// The least and the greatest element of `x`, or of each slice along the node's `axis`.
static RealRange ownRange(Node &node, Tensor x) {
  IntVector axes = axesBetween(0, x.rank());
  llvm::erase(axes, node.intAttr("axis", -1));
  return {reduce(Binary::Min, x, axes), reduce(Binary::Max, x, axes)};
}

static Levels fakeLevels(Node &node) {
  return {checkedBits(node, node.intAttr("num_bits", 8), 2, 16), false, node.flag("narrow_range")};
}

static Tensor fakeQuantizeByAttributes(Node &node, Tensor x) {
  RealRange range = {x.scalar(node.floatAttr("min", -6)), x.scalar(node.floatAttr("max", 6))};
  return fakeQuantize(x, range, fakeLevels(node));
}

static Tensors fakeQuantizeGradients(Node &node) {
  Tensors gradients;
  for (int64_t index : {0, 1, 2})
    gradients.push_back(backpropagate(node.input(0), node.input(index + 1), [&](Tensor point) {
      Tensors in = node.inputs(1, 4);
      in.resize(3, point);
      in[index] = point;
      return fakeQuantize(in[0], {in[1], in[2]}, fakeLevels(node));
    }));
  return gradients;
}

static Tensor quantizeAndDequantize(Node &node) {
  Tensor x = node.input(0);
  bool isV3 = node.op().ends_with("V3"), isSigned = node.flag("signed_input", true);
  int64_t bits = isV3 ? node.integer(3, "num_bits") : node.intAttr("num_bits", 8);
  Levels levels(checkedBits(node, bits, 1, 62), isSigned, node.flag("narrow_range") && isSigned);
  RealRange range = node.flag("range_given", isV3) ? givenRange(node, x) : ownRange(node, x);
  bool roundsUp = node.choice("round_mode", {"HALF_TO_EVEN", "HALF_UP"}) == "HALF_UP";
  Tensor value = fakeQuantizeSymmetric(x, range, levels, roundsUp ? Ties::Up : Ties::ToEven);
  if (!node.op().ends_with("V4"))
    return surrogate(value, x);
  auto [min, max] = givenRange(node, x);
  return surrogate(value, select((x >= min) & (x <= max), x, 0));
}

static QuantizationOptions quantizationOf(Node &node) {
  return {.mode = llvm::StringSwitch<QuantizationMode>(
                      node.choice("mode", {"MIN_COMBINED", "MIN_FIRST", "SCALED"}))
                      .Case("MIN_FIRST", QuantizationMode::ZeroPoint)
                      .Case("SCALED", QuantizationMode::Symmetric)
                      .Default(QuantizationMode::MinMax),
          .isNarrow = node.flag("narrow_range")};
}

static Tensors quantizeV2(Node &node) {
  QuantizationOptions quantization = quantizationOf(node);
  DType dtype = node.typeAttr("T");
  bool toEven =
      node.choice("round_mode", {"HALF_AWAY_FROM_ZERO", "HALF_TO_EVEN"}) == "HALF_TO_EVEN";
  node.require(!toEven || quantization.mode == QuantizationMode::Symmetric,
               "can round half to even only in the mode SCALED");
  Tensor x = node.input(0);
  auto [y, range] = quantize(x, givenRange(node, x), dtype,
                             {.quantization = quantization,
                              .ties = toEven ? Ties::ToEven : Ties::AwayFromZero,
                              .leastWidth = node.floatAttr("ensure_minimum_range", 0.01f)});
  Dims shape = node.input(1).shape();
  return {y, reshape(range.min, shape), reshape(range.max, shape)};
}

void addQuantization(Table &table) {
  table.add("FakeQuantWithMinMaxArgs",
            [](Node &node) { return fakeQuantizeByAttributes(node, node.input(0)); });
  table.add("FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel", [](Node &node) {
    return fakeQuantize(node.input(0), {node.input(1), node.input(2)}, fakeLevels(node));
  });
  table.add("FakeQuantWithMinMaxArgsGradient", [](Node &node) {
    return backpropagate(node.input(0), node.input(1),
                         [&](Tensor x) { return fakeQuantizeByAttributes(node, x); });
  });
  table.add("FakeQuantWithMinMaxVarsGradient FakeQuantWithMinMaxVarsPerChannelGradient",
            fakeQuantizeGradients);
  table.add("QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
            quantizeAndDequantize);
  table.add("Dequantize", [](Node &node) {
    Tensor x = node.input(0);
    return dequantize(x, givenRange(node, x), node.typeAttr("dtype", DType::F32),
                      quantizationOf(node));
  });
  table.add("QuantizeV2", quantizeV2);
}

} // namespace ingot
