// Ops on quantised tensors. Products add up exactly in `i32`, and any other op is its
// floating-point form between a dequantisation and a quantisation.

#include "compiler/formulas/Quantization.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Products.h"
#include "compiler/frontends/onnx/Types.h"
#include "compiler/frontends/onnx/ops/Operands.h"
#include "compiler/frontends/onnx/ops/Pooling.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

namespace ingot::onnx {

/// An attribute in which zero stands for no type.
static DType optionalType(Node &node, llvm::StringRef name, DType fallback) {
  return node.intAttr(name, 0) == 0 ? fallback : node.typeAttr(name);
}

/// An optional input that is a scale or a zero point. One number is a scalar, whatever its shape.
static Tensor parameter(Node &node, int64_t index, DType dtype = DType::I32) {
  if (!node.hasInput(index))
    return node.builder.scalar(dtype, 0);
  Tensor x = node.input(index);
  return x.size() == 1 ? reshape(x, {}) : x;
}

static Tensor scaleAt(Node &node, int64_t index) {
  return node.hasInput(index) ? parameter(node, index)
                              : node.fail("needs a scale as input " + llvm::Twine(index));
}

//===------------------------------------------------------------------------------------------===//
// Conversions
//===------------------------------------------------------------------------------------------===//

/// Inputs 1 and 2, which are for all of input 0, for each place along its axis, or for each block.
static AffineQuantization linearQuantization(Node &node, DType ofZeroPoint) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 1), block = node.intAttr("block_size", 0);
  auto spread = [&](Tensor numbers) {
    if (numbers.rank() == 0)
      return numbers;
    return block == 0 ? alongAxis(numbers, x, axis) : repeatForBlocks(numbers, x, axis, block);
  };
  return {spread(scaleAt(node, 1)), spread(parameter(node, 2, ofZeroPoint))};
}

static Tensor quantizeLinear(Node &node) {
  // It concerns only floats of eight bits.
  node.ignoreAttr("saturate");
  std::optional<PackedType> packed = toPackedType(node.intAttr("output_dtype", 0));
  DType dtype = packed ? packed->dtype
                       : optionalType(node, "output_dtype",
                                      node.hasInput(2) ? node.input(2).dtype() : DType::U8);
  auto [scale, zeroPoint] = linearQuantization(node, dtype);
  node.require(zeroPoint.dtype() == dtype, "needs a zero point of its output_dtype");
  return quantizeAffine(node.input(0),
                        {cast(scale, optionalType(node, "precision", scale.dtype())), zeroPoint},
                        Ties::ToEven, packed ? packed->bits : node.packedBits(2));
}

static Tensor dequantizeLinear(Node &node) {
  auto [scale, zeroPoint] = linearQuantization(node, DType::I32);
  return cast(dequantizeAffine(node.input(0), {widened(scale), zeroPoint}),
              optionalType(node, "output_dtype", scale.dtype()));
}

static Tensors dynamicQuantizeLinear(Node &node) {
  AffineQuantization fitted = fitQuantization(node.input(0));
  return {quantizeAffine(node.input(0), fitted), fitted.scale, fitted.zeroPoint};
}

//===------------------------------------------------------------------------------------------===//
// Products
//===------------------------------------------------------------------------------------------===//

/// The scale at `index` and the zero point after it, for a whole tensor like input `like`.
static AffineQuantization perTensor(Node &node, int64_t index, int64_t like = 0) {
  return {node.scalar(index, "scale"), node.hasInput(index + 1)
                                           ? node.scalar(index + 1, "zero point")
                                           : node.input(like).scalar(0)};
}

/// A vector has a number for each row of a left operand.
static Tensor byRow(Tensor numbers) {
  return numbers.rank() == 1 ? expandDims(numbers, 1) : numbers;
}

/// The zero point must not add axes.
static Tensor centered(Tensor x, Tensor zeroPoint) {
  return withoutZeroPoint(x, broadcast(zeroPoint, x.shape()));
}

static Tensor integerMatmul(Tensor a, Tensor aZero, Tensor b, Tensor bZero) {
  return matmulWithVectors(centered(a, byRow(aZero)), centered(b, bZero));
}

/// The real numbers that sums stand for, at `scale` a step.
static Tensor scaledSums(Tensor sums, Tensor scale) {
  return dequantizeAffine(sums, {broadcast(scale, sums.shape()), sums.scalar(0)});
}

/// One factor takes sums to the result's levels, so that they are rounded only twice.
static Tensor requantize(Tensor sums, Tensor scale, const AffineQuantization &to) {
  Tensor steps = scaledSums(sums, widened(scale) / widened(to.scale));
  return quantizeAffine(steps, {steps.scalar(1), to.zeroPoint});
}

static Tensor qLinearMatMul(Node &node) {
  Tensor sums = integerMatmul(node.input(0), parameter(node, 2), node.input(3), parameter(node, 5));
  return requantize(sums, widened(byRow(scaleAt(node, 1))) * widened(scaleAt(node, 4)),
                    perTensor(node, 6));
}

/// With the channels last.
static Tensor integerConv(Node &node, Tensor xZero, Tensor filter, Tensor filterZero) {
  node.require(xZero.rank() == 0, "needs one zero point for its input");
  return convolve(
      node, withoutZeroPoint(imageInput(node, 0), xZero),
      centered(filter, filterZero.rank() == 0 ? filterZero : alongAxis(filterZero, filter, 0)));
}

static Tensor qLinearConv(Node &node) {
  Tensor sums =
      plusBias(node, integerConv(node, parameter(node, 2), node.input(3), parameter(node, 5)), 8);
  return channelsFirst(
      requantize(sums, node.scalar(1, "scale") * scaleAt(node, 4), perTensor(node, 6)));
}

static Tensor qGemm(Node &node) {
  Tensor a = node.input(0, 2, "first operand"), b = node.input(3, 2, "second operand");
  Tensor sums = integerMatmul(node.flag("transA") ? transposed(a) : a, parameter(node, 2),
                              node.flag("transB") ? transposed(b) : b, parameter(node, 5));
  sums = sums + broadcast(parameter(node, 6), sums.shape());
  Tensor scale = node.floatAttr("alpha", 1) * node.scalar(1, "scale") * scaleAt(node, 4);
  return node.hasInput(7) ? requantize(sums, scale, perTensor(node, 7)) : scaledSums(sums, scale);
}

static Tensor dynamicQuantizeMatMul(Node &node) {
  AffineQuantization fitted = fitQuantization(node.input(0));
  Tensor sums = integerMatmul(quantizeAffine(node.input(0), fitted), fitted.zeroPoint,
                              node.input(1), parameter(node, 3));
  return plusBias(node, scaledSums(sums, fitted.scale * scaleAt(node, 2)), 4);
}

static Tensor matMulIntegerToFloat(Node &node) {
  Tensor sums = integerMatmul(node.input(0), parameter(node, 4), node.input(1), parameter(node, 5));
  return plusBias(node, scaledSums(sums, byRow(scaleAt(node, 2)) * scaleAt(node, 3)), 6);
}

static void addIntegerProducts(Table &table) {
  table.add("MatMulInteger", [](Node &node) {
    return integerMatmul(node.input(0), parameter(node, 2), node.input(1), parameter(node, 3));
  });
  table.add("ConvInteger", [](Node &node) {
    return channelsFirst(integerConv(node, parameter(node, 2), node.input(1), parameter(node, 3)));
  });
  table.add("QLinearMatMul", qLinearMatMul);
  table.add("QLinearConv", qLinearConv);
  table.add("com.microsoft.QGemm", qGemm);
  table.add("com.microsoft.DynamicQuantizeMatMul", dynamicQuantizeMatMul);
  table.add("com.microsoft.MatMulIntegerToFloat", matMulIntegerToFloat);
}

//===------------------------------------------------------------------------------------------===//
// Ops that are computed in floats
//===------------------------------------------------------------------------------------------===//

/// An input that is followed by its scale and its zero point.
static Tensor realInput(Node &node, int64_t index) {
  return dequantizeAffine(node.input(index), perTensor(node, index + 1, index));
}

template <Tensor (*Function)(Node &, Tensor)>
static Tensor qLinearUnary(Node &node) {
  return quantizeAffine(Function(node, realInput(node, 0)), perTensor(node, 3));
}

template <Binary Function>
static Tensor qLinearBinary(Node &node) {
  return quantizeAffine(binary(Function, realInput(node, 0), realInput(node, 3)),
                        perTensor(node, 6));
}

static Tensor sigmoidOf(Node &, Tensor x) { return sigmoid(x); }
static Tensor leakyReluOf(Node &node, Tensor x) {
  return leakyRelu(x, node.floatAttr("alpha", 0.01f));
}

static Tensor softmaxOf(Node &node, Tensor x) {
  int64_t axis = x.axis(node.intAttr("axis", -1));
  if (node.intAttr("opset") >= 13)
    return moveAxis(softmax(moveAxis(x, axis, -1)), -1, axis);
  return reshape(softmax(reshape(x, {product(x.shape().take_front(axis)),
                                     product(x.shape().drop_front(axis))})),
                 x.shape());
}

static Tensor meanPoolOf(Node &node, Tensor x) {
  bool isChannelsLast = node.flag("channels_last");
  if (!node.require(x.rank() > 2, "needs images, not " + toString(x.shape())))
    return x;
  x = isChannelsLast ? x : channelsLast(x);
  x = node.op().contains("Global") ? mean(x, axesBetween(1, x.rank() - 1)) : meanPool(node, x);
  return isChannelsLast ? x : channelsFirst(x);
}

static Tensor meanOf(Node &node, Tensor x) {
  IntVector axes = distinctAxes(x, node.intsAttr("axes"));
  axes = axes.empty() ? axesBetween(0, x.rank()) : axes;
  Tensor y = mean(x, axes);
  return node.flag("keepdims", true) ? y : reshape(y, sizesAlong(x, otherAxes(x, axes)));
}

static Tensor qLinearConcat(Node &node) {
  Tensors parts = {realInput(node, 2)};
  for (int64_t index = 5; index < node.numInputs(); index += 3)
    parts.push_back(realInput(node, index));
  return quantizeAffine(concat(parts, node.intAttr("axis")), perTensor(node, 0, 2));
}

static Tensor qLinearWhere(Node &node) {
  return quantizeAffine(select(node.input(0), realInput(node, 1), realInput(node, 4)),
                        perTensor(node, 7, 1));
}

void addQuantization(Table &table) {
  table.add("QuantizeLinear com.microsoft.QuantizeLinear", quantizeLinear);
  table.add("DequantizeLinear com.microsoft.DequantizeLinear", dequantizeLinear);
  table.add("DynamicQuantizeLinear", dynamicQuantizeLinear);
  addIntegerProducts(table);
  table.add("com.microsoft.QLinearAdd", qLinearBinary<Binary::Add>);
  table.add("com.microsoft.QLinearMul", qLinearBinary<Binary::Mul>);
  table.add("com.microsoft.QLinearSigmoid", qLinearUnary<sigmoidOf>);
  table.add("com.microsoft.QLinearLeakyRelu", qLinearUnary<leakyReluOf>);
  table.add("com.microsoft.QLinearSoftmax", qLinearUnary<softmaxOf>);
  table.add("com.microsoft.QLinearAveragePool com.microsoft.QLinearGlobalAveragePool",
            qLinearUnary<meanPoolOf>);
  table.add("com.microsoft.QLinearReduceMean", qLinearUnary<meanOf>);
  table.add("com.microsoft.QLinearConcat", qLinearConcat);
  table.add("com.microsoft.QLinearWhere", qLinearWhere);
}

} // namespace ingot::onnx
