#include "compiler/formulas/Quantization.h"

#include "compiler/formulas/Common.h"
#include "dialect/Evaluator.h"

#include <cfloat>

namespace ingot {

static Tensor roundHalfUp(Tensor x) { return floor(x + 0.5); }
static Tensor roundHalfAway(Tensor x) { return sign(x) * roundHalfUp(abs(x)); }

static Tensor rounded(Tensor x, Ties ties) {
  if (ties == Ties::ToEven)
    return unary(Unary::Round, x);
  return ties == Ties::Up ? roundHalfUp(x) : roundHalfAway(x);
}

/// `steps * scale`, for whole `steps` that lie within the levels once `zero` is added. Up to 8 bits
/// they pass through integers, so that a product of two such tensors is one of integers.
static Tensor throughLevels(Tensor steps, Tensor scale, Tensor zero, Levels levels) {
  if (isNarrowFloat(steps.dtype()) || levels.span() > UINT8_MAX)
    return steps * scale;
  // Signed levels give symmetric weights a zero point of zero.
  double middle = std::ceil((levels.lowest + levels.highest) / 2);
  zero = cast(zero - middle, DType::I8);
  Tensor integers = quantize(steps, steps.scalar(1), zero, Ties::ToEven,
                             static_cast<int64_t>(levels.lowest - middle),
                             static_cast<int64_t>(levels.highest - middle));
  return dequantize(integers, scale, zero);
}

Tensor fakeQuantize(Tensor x, RealRange range, Levels levels) {
  auto [min, max] = range;
  Tensor isEmpty = equal(min, 0) & equal(max, 0), width = select(isEmpty, 1, max - min);
  Tensor scale = width / levels.span();
  Tensor zero = roundHalfUp(clamp(levels.lowest - min / scale, levels.lowest, levels.highest));
  Tensor low = (levels.lowest - zero) * scale, high = (levels.highest - zero) * scale;
  // Near a tie, another order of these operations would give another level than TensorFlow's.
  Tensor steps =
      roundHalfUp((clamp(x, low, high) - low) * (levels.span() / width) + (levels.lowest - zero));
  Tensor value = throughLevels(steps, select(isEmpty, 0, scale), zero, levels);
  return surrogate(value, select(~isEmpty & (x < low), min, select(~isEmpty & (x > high), max, x)));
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
  Tensor steps = rounded(clamp(x * scale, levels.lowest, levels.highest), ties);
  // The inverse of the scale may be too small for a narrow float.
  return x.dtype() == DType::F32 ? throughLevels(steps, 1 / scale, x.scalar(0), levels)
                                 : steps / scale;
}

static Levels levelsOf(DType dtype, const QuantizationOptions &options) {
  return {dtype, options.isNarrow && options.mode == QuantizationMode::Symmetric};
}

std::pair<Tensor, RealRange> quantize(Tensor x, RealRange range, DType dtype,
                                      const RoundingOptions &options) {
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
  // A gradient would stop at the first rounding as zeros, before it reached the one that refuses
  // it.
  steps = surrogate(maximum(steps, levels.lowest), x);
  return {quantizeAffine(steps, {steps.scalar(1), x.builder().integer(dtype, 0)}), {min, max}};
}

static bool isAlways(Tensor condition) {
  std::optional<Array> known = ConstantFinder().find(condition.value());
  return known && !llvm::is_contained(known->toInts(), 0);
}

Tensor dequantize(Tensor quantized, RealRange range, DType dtype,
                  const QuantizationOptions &options) {
  auto [min, max] = range;
  Levels levels = levelsOf(quantized.dtype(), options);
  if (options.mode == QuantizationMode::Symmetric) {
    Tensor step = max / levels.highest;
    step = isSigned(quantized.dtype()) ? maximum(min / levels.lowest, step) : step;
    return cast(dequantizeAffine(quantized, {step, quantized.scalar(0)}), dtype);
  }
  Tensor step = (max - min) / levels.span();
  if (options.mode == QuantizationMode::ZeroPoint) {
    Tensor offset = roundHalfAway(min / step);
    // Weights stay narrow where zero is one of their levels.
    if (levels.span() <= UINT8_MAX && isAlways((offset <= 0) & (offset >= -levels.span())))
      return cast(
          dequantizeAffine(quantized, {step, cast(levels.lowest - offset, quantized.dtype())}),
          dtype);
    min = select(equal(step, 0), min, offset * step);
  }
  return cast((cast(quantized, step.dtype()) - levels.lowest) * step + min, dtype);
}

Tensor quantizeAffine(Tensor x, const AffineQuantization &to, Ties ties,
                      std::optional<int64_t> bits) {
  DType dtype = to.zeroPoint.dtype();
  if (!isInteger(dtype) || !isFloat(to.scale.dtype()))
    return x.builder().fail("needs a floating-point scale and an integer zero point, not " +
                            nameOf(to.scale.dtype()) + " and " + nameOf(dtype));
  x = cast(x, to.scale.dtype());
  Levels levels(bits.value_or(8 * bytesOf(dtype)), isSigned(dtype), /*isNarrow=*/false);
  if (bytesOf(dtype) <= bytesOf(DType::I16))
    return quantize(x, to.scale, to.zeroPoint, ties, static_cast<int64_t>(levels.lowest),
                    static_cast<int64_t>(levels.highest));
  Tensor ratio = widened(x / to.scale);
  Tensor steps = rounded(ratio, ties) + cast(to.zeroPoint, ratio.dtype());
  // By the refusal, `differentiate` tells this cast from one that a model itself has.
  return cast(refuseGradient(clamp(steps, levels.lowest, levels.highest), ratio,
                             "rounds to quantised levels"),
              dtype);
}

Tensor withoutZeroPoint(Tensor quantized, Tensor zeroPoint) {
  if (!isInteger(quantized.dtype()) || !isInteger(zeroPoint.dtype()))
    return quantized.builder().fail("needs quantised integers and an integer zero point, not " +
                                    nameOf(quantized.dtype()) + " and " +
                                    nameOf(zeroPoint.dtype()));
  return widen(quantized, DType::I32, zeroPoint);
}

Tensor dequantizeAffine(Tensor quantized, const AffineQuantization &from) {
  Tensor scale = widened(from.scale);
  if (!isFloat(scale.dtype()))
    return scale.builder().fail("needs a floating-point scale, not " + nameOf(scale.dtype()));
  if (!isInteger(quantized.dtype()))
    return scale.builder().fail("needs quantised integers, not " + nameOf(quantized.dtype()));
  // The op subtracts in 32 bits, which the bias of a layer with 16-bit inputs may not fit.
  if (bytesOf(quantized.dtype()) > bytesOf(DType::I32))
    return cast(cast(quantized - cast(from.zeroPoint, quantized.dtype()), scale.dtype()) * scale,
                from.scale.dtype());
  return cast(dequantize(quantized, scale, from.zeroPoint), from.scale.dtype());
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

static Tensor unlessFlat(Tensor scale) { return select(equal(scale, 0), 1, scale); }

/// `range` must hold zero.
static AffineQuantization spanning(RealRange range, DType dtype, Ties ties) {
  Levels levels(dtype, /*isNarrow=*/false);
  Tensor scale = unlessFlat((range.max - range.min) / levels.span());
  Tensor zero = levels.lowest - range.min / scale;
  return {scale, quantizeAffine(zero, {zero.scalar(1), zero.builder().integer(dtype, 0)}, ties)};
}

AffineQuantization fitQuantization(Tensor x) {
  return spanning({minimum(reduceAll(Binary::Min, x), 0), maximum(reduceAll(Binary::Max, x), 0)},
                  DType::U8, Ties::ToEven);
}

Tensor roundToOwnRange(Tensor x, Ints axes, bool isSymmetric) {
  constexpr Ties kTies = Ties::AwayFromZero;
  AffineQuantization fitted =
      isSymmetric
          ? AffineQuantization{unlessFlat(maximum(reduce(Binary::Max, abs(x), axes), 0) / INT8_MAX),
                               x.builder().integer(DType::I8, 0)}
          : spanning({minimum(reduce(Binary::Min, x, axes), 0),
                      maximum(reduce(Binary::Max, x, axes), 0)},
                     DType::I8, kTies);
  return surrogate(dequantizeAffine(quantizeAffine(x, fitted, kTies), fitted), x);
}

} // namespace ingot
