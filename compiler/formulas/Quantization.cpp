#include "compiler/formulas/Quantization.h"

#include "compiler/formulas/Common.h"

#include "llvm/ADT/SetVector.h"

#include <cfloat>

namespace ingot {

static Tensor roundHalfUp(Tensor x) { return floor(x + 0.5); }
static Tensor roundHalfAway(Tensor x) { return sign(x) * roundHalfUp(abs(x)); }

static Tensor rounded(Tensor x, Ties ties) {
  if (ties == Ties::ToEven)
    return unary(Unary::Round, x);
  return ties == Ties::Up ? roundHalfUp(x) : roundHalfAway(x);
}

Tensor fakeQuantize(Tensor x, RealRange range, Levels levels) {
  auto [min, max] = range;
  Tensor scale = (max - min) / levels.span();
  Tensor zero = roundHalfUp(clamp(levels.lowest - min / scale, levels.lowest, levels.highest));
  Tensor low = (levels.lowest - zero) * scale, high = (levels.highest - zero) * scale;
  Tensor steps = roundHalfUp((clamp(x, low, high) - low) * (levels.span() / (max - min)));
  Tensor value = select(equal(min, 0) & equal(max, 0), 0, (steps + (levels.lowest - zero)) * scale);
  return surrogate(value, select(x < low, min, select(x > high, max, x)));
}

/// The largest factor that takes neither end of a range past the levels.
static Tensor symmetricScale(Levels levels, RealRange range) {
  auto factor = [](double level, Tensor end) {
    return select(level * end > 0, level / end, FLT_MAX);
  };
  return minimum(factor(levels.lowest, range.min), factor(levels.highest, range.max));
}

Tensor fakeQuantizeSymmetric(Tensor x, RealRange range, Levels levels, Ties ties) {
  Tensor scale = symmetricScale(levels, range);
  return rounded(clamp(x * scale, levels.lowest, levels.highest), ties) / scale;
}

static Levels levelsOf(DType dtype, const QuantizationOptions &options) {
  return {dtype, options.isNarrow && options.mode == QuantizationMode::Symmetric};
}

std::pair<Tensor, RealRange> quantize(Tensor x, RealRange range, DType dtype,
                                      const QuantizeOptions &options) {
  QuantizationMode mode = options.quantization.mode;
  Levels levels = levelsOf(dtype, options.quantization);
  Tensor leastWidth = maximum(maximum(abs(range.min), abs(range.max)), 1) * options.leastWidth;
  Tensor min = minimum(range.min, 0), max = maximum(maximum(range.max, min + leastWidth), 0);
  Tensor scale = mode == QuantizationMode::Symmetric ? symmetricScale(levels, {min, max})
                                                     : levels.span() / (max - min);
  Tensor steps;
  switch (mode) {
  case QuantizationMode::MinMax:
    steps = rounded((x - min) * scale + levels.lowest, options.ties);
    break;
  case QuantizationMode::ZeroPoint:
    steps = rounded(x * scale, options.ties) - rounded(min * scale, options.ties) + levels.lowest;
    break;
  case QuantizationMode::Symmetric:
    min = levels.lowest / scale;
    max = levels.highest / scale;
    steps = rounded(x * scale, options.ties);
    break;
  }
  return {cast(clamp(steps, levels.lowest, levels.highest), dtype), {min, max}};
}

Tensor dequantize(Tensor quantized, RealRange range, DType dtype,
                  const QuantizationOptions &options) {
  auto [min, max] = range;
  Levels levels = levelsOf(quantized.dtype(), options);
  Tensor x = cast(quantized, dtype);
  if (options.mode == QuantizationMode::Symmetric) {
    Tensor step = max / levels.highest;
    return x * (isSigned(quantized.dtype()) ? maximum(min / levels.lowest, step) : step);
  }
  Tensor step = (max - min) / levels.span();
  if (options.mode == QuantizationMode::ZeroPoint)
    min = select(equal(step, 0), min, roundHalfAway(min / step) * step);
  return (x - levels.lowest) * step + min;
}

constexpr llvm::StringLiteral kNoDerivative =
    "has no derivative, since its input is quantised; differentiate the model that has floats";

Tensor quantizeAffine(Tensor x, const AffineQuantization &to, Ties ties) {
  DType dtype = to.zeroPoint.dtype();
  if (!isInteger(dtype) || !isFloat(to.scale.dtype()))
    return x.builder().fail("needs a floating-point scale and an integer zero point, not " +
                            nameOf(to.scale.dtype()) + " and " + nameOf(dtype));
  x = cast(x, to.scale.dtype());
  if (bytesOf(dtype) <= bytesOf(DType::I16))
    return quantize(x, to.scale, to.zeroPoint, ties);
  Levels levels(dtype, /*isNarrow=*/false);
  Tensor ratio = widened(x / to.scale);
  // The floats stay connected to `x`, so that `dequantizeAffine` sees a gradient that is lost here.
  Tensor steps = surrogate(rounded(ratio, ties), ratio) + cast(to.zeroPoint, ratio.dtype());
  return cast(clamp(steps, levels.lowest, levels.highest), dtype);
}

Tensor withoutZeroPoint(Tensor quantized, Tensor zeroPoint) {
  if (!isInteger(quantized.dtype()) || !isInteger(zeroPoint.dtype()))
    return quantized.builder().fail("needs quantised integers and an integer zero point, not " +
                                    nameOf(quantized.dtype()) + " and " +
                                    nameOf(zeroPoint.dtype()));
  return widen(quantized, DType::I32, zeroPoint);
}

/// The floats that were converted to make a tensor of integers. Gradients do not follow integers,
/// so only this shows that one is lost.
static Tensors findRoundedFloats(Tensor integers) {
  Tensors floats;
  llvm::SetVector<mlir::Value> reached;
  reached.insert(integers.value());
  for (size_t next = 0; integers && next < reached.size(); ++next) {
    auto op = reached[next].getDefiningOp<TensorOp>();
    for (mlir::Value operand : op ? op->getOperands() : mlir::ValueRange()) {
      if (isInteger(dtypeOf(operand)))
        reached.insert(operand);
      else if (isFloat(dtypeOf(operand)) && llvm::isa<CastOp, QuantizeOp>(op))
        floats.push_back(integers.builder().wrap(operand));
    }
  }
  return floats;
}

Tensor dequantizeAffine(Tensor quantized, const AffineQuantization &from) {
  Tensor scale = widened(from.scale);
  if (!isFloat(scale.dtype()))
    return scale.builder().fail("needs a floating-point scale, not " + nameOf(scale.dtype()));
  if (!isInteger(quantized.dtype()))
    return scale.builder().fail("needs quantised integers, not " + nameOf(quantized.dtype()));
  Tensor real = dequantize(quantized, scale, from.zeroPoint);
  if (Tensors origins = findRoundedFloats(quantized); !origins.empty())
    real = refuseGradient(real, origins, kNoDerivative);
  return cast(real, from.scale.dtype());
}

Tensor repeatForBlocks(Tensor parameter, Tensor x, int64_t axis, int64_t block) {
  Builder &builder = x.builder();
  axis = x.axis(axis);
  if (!require(builder, block > 0 && block <= kMaxElements, "needs a positive size of block"))
    return parameter;
  Dims before = x.shape().take_front(axis), after = x.shape().drop_front(axis + 1);
  Dim blocks = ceilDiv(x.dim(axis), block), length = blocks == 1 ? x.dim(axis) : block;
  Shape shape = joined({before, blocks, after});
  parameter = conform(parameter, shape);
  if (!require(builder, parameter.shape() == Dims(shape),
               "needs scales and zero points in the shape " + toString(shape) + ", not " +
                   toString(parameter.shape())))
    return parameter;
  Tensor copies =
      broadcast(expandDims(parameter, axis + 1), joined({before, blocks, length, after}));
  return sliceAxis(reshape(copies, joined({before, blocks * length, after})), axis, 0, x.dim(axis));
}

AffineQuantization fitQuantization(Tensor x) {
  Levels levels(DType::U8, /*isNarrow=*/false);
  Tensor min = minimum(reduceAll(Binary::Min, x), 0), max = maximum(reduceAll(Binary::Max, x), 0);
  Tensor scale = select(equal(min, max), 1, (max - min) / levels.span());
  Tensor zeroPoint = quantizeAffine(-min, {scale, x.builder().integer(DType::U8, 0)});
  return {refuseGradient(scale, kNoDerivative), zeroPoint};
}

} // namespace ingot
