// With levels `a` and `w`, and zero points `y` and `z`, a product is the sum of `(a - y) * (w -
// z)`. Every target can multiply those differences as `i16`. Bytes are faster where there are
// instructions for them, and if `z` is zero they give the sum of `a * w`, less `y` times that of
// `w`.

#include "dialect/Access.h"
#include "dialect/Widening.h"
#include "kernels/cpu/Dot.h"
#include "passes/Passes.h"
#include "passes/Patches.h"
#include "passes/Replace.h"
#include "passes/narrow/Quantized.h"

using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_PACKINTEGERS
#include "passes/Passes.h.inc"

/// What to add to levels of one type of byte so that they fit another.
static int64_t shiftBetween(DType from, DType to) {
  return IntegerRange::of(to).low - IntegerRange::of(from).low;
}

/// `levels - zero` as `dtype`, which holds it. A `quantize` that nothing else needs gives that at
/// once.
static Tensor shifted(Tensor levels, Tensor zero, DType dtype) {
  std::optional<double> amount = splatOf(zero.value());
  if (amount == 0.0 && levels.dtype() == dtype)
    return levels;
  if (!amount)
    return cast(levels, dtype) - cast(zero, dtype);
  Builder &builder = levels.builder();
  Tensor source = builder.wrap(withoutReshapes(levels.value()));
  auto op = source.value().getDefiningOp<QuantizeOp>();
  auto whole = static_cast<int64_t>(*amount);
  std::optional<double> own = op ? splatOf(op.getZero()) : std::nullopt;
  int64_t newZero = static_cast<int64_t>(own.value_or(0)) - whole;
  if (own && op->hasOneUse() && op->getBlock() == builder.getBlock() &&
      IntegerRange{newZero, newZero}.fits(dtype))
    source = quantize(builder.wrap(op.getInput()), builder.wrap(op.getScale()),
                      builder.integer(dtype, newZero), op.getTies(), op.lowest() - whole,
                      op.highest() - whole);
  else
    source = cast(source, dtype) - builder.integer(dtype, whole);
  return reshape(source, levels.shape());
}

/// Lengthens an axis of weights to a multiple of `group`, with levels that stand for zero.
static Tensor padWeights(const Quantized &weights, Tensor levels, int64_t axis, int64_t group) {
  Shape rest(levels.shape());
  rest[levels.axis(axis)] = ceilDiv(levels.dim(axis), group) * group - levels.dim(axis);
  if (product(rest) == 0)
    return levels;
  return concat({levels, broadcast(cast(weights.zero, levels.dtype()), rest)}, axis);
}

namespace {
/// A `matmul`, or a dense `conv`, as a product of matrices whose depth is whole groups.
class IntegerProduct {
public:
  IntegerProduct(Operation *op, const Quantized &x, const Quantized &weights, const Dot &dot)
      : convolution(mlir::dyn_cast<ConvOp>(op)), x(x), weights(weights), dot(dot) {}

  bool isPossible() const {
    IntegerRange zeros = IntegerRange::of(x.zero.value());
    IntegerRange weightZeros = IntegerRange::of(weights.zero.value());
    if (!weightZeros.fits(weights.levels.dtype()))
      return false;
    if (dot.left == DType::I16)
      return (IntegerRange::of(x.levels.value()) - zeros).fits(DType::I16) &&
             (IntegerRange::of(weights.levels.value()) - weightZeros).fits(DType::I16);
    if (bytesOf(x.levels.dtype()) != 1 || bytesOf(weights.levels.dtype()) != 1)
      return false;
    int64_t middle = -shiftBetween(weights.levels.dtype(), DType::I8);
    // The zero point pads an image, so it must be one level.
    return weightZeros.low == middle && weightZeros.high == middle &&
           zeros.fits(x.levels.dtype()) && (!convolution || x.zero.size() == 1) &&
           (!dot.needsSmallPairs || hasSmallPairs(rightOperand().value()));
  }

  Tensor build() const {
    Builder &builder = x.levels.builder();
    Tensor right = rightOperand(), sums;
    if (dot.left == DType::I16) {
      sums = multiply(shifted(x.levels, x.zero, DType::I16), builder.integer(DType::I16, 0), right);
    } else {
      Tensor shift = builder.integer(DType::I32, -shiftBetween(x.levels.dtype(), dot.left));
      Tensor zero = cast(x.zero, DType::I32) - shift;
      zero = convolution ? reshape(zero, {}) : zero;
      sums = multiply(shifted(x.levels, shift, dot.left), cast(zero, dot.left), right) -
             zero * sum(cast(right, DType::I32), -2);
    }
    return convolution ? imageOf(sums, shapeOf(convolution->getResult(0))) : sums;
  }

private:
  int64_t groups() const { return ConvOp(convolution).getGroups(); }

  /// Whether a row of a window is contiguous, so that it can be lengthened by reading on past it.
  bool hasWholeRows() const {
    return groups() == 1 && ConvOp(convolution).getDilations().back() == 1;
  }

  Tensor rightOperand() const {
    Tensor levels = weights.levels, zero = weights.zero;
    if (convolution && hasWholeRows()) {
      Shape rows(levels.shape());
      rows.end()[-3] *= std::exchange(rows.end()[-2], 1);
      levels = padWeights(weights, reshape(levels, rows), -3, dot.group);
    } else {
      levels = padWeights(weights, levels, -2, dot.group);
    }
    if (convolution) {
      if (zero.size() != 1)
        zero = filterMatrixOf(zero, groups());
      levels = filterMatrixOf(levels, groups());
    }
    zero = zero.size() == 1 ? reshape(zero, {}) : zero;
    if (dot.right == DType::I16)
      return widen(levels, DType::I16, zero);
    return levels.dtype() == DType::I8 ? levels : cast(levels ^ 128, DType::I8);
  }

  Tensor leftOperand(Tensor levels, Tensor padding) const {
    auto missing = [&](const Dim &size) { return ceilDiv(size, dot.group) * dot.group - size; };
    if (!convolution)
      return padAxis(levels, 0, -1, 0, missing(levels.dim(-1)));
    Window window = ConvOp(convolution).getWindow();
    int64_t channels = levels.fixedDim(-1);
    Shape shape(levels.shape());
    if (missing(hasWholeRows() ? window.sizes.back() * channels : channels / groups()) == 0)
      return patchesOf(levels, window, groups(), padding);
    if (!hasWholeRows()) {
      Dim in = channels / groups();
      shape.back() = groups();
      shape.push_back(in);
      levels = padAxis(reshape(levels, shape), 0, -1, 0, missing(in));
      shape.pop_back();
      shape.back() *= levels.dim(-1);
      return patchesOf(reshape(levels, shape), window, groups(), padding);
    }
    // The channels become a part of the last spatial axis.
    shape.end()[-2] *= std::exchange(shape.back(), 1);
    int64_t more = missing(window.sizes.back() * channels).value();
    window.sizes.back() = window.sizes.back() * channels + more;
    window.strides.back() *= channels;
    window.low.back() *= channels;
    window.high.back() = window.high.back() * channels + more;
    return patchesOf(reshape(levels, shape), window, 1, padding);
  }

  Tensor multiply(Tensor levels, Tensor padding, Tensor right) const {
    Tensor left = widen(leftOperand(levels, padding), DType::I32);
    return derive<MatMulOp>(left, left, widen(right, DType::I32));
  }

  ConvOp convolution;
  const Quantized &x, &weights;
  const Dot &dot;
};
} // namespace

static Tensor pack(Operation *op, Builder &builder, const Target &target) {
  auto convolution = mlir::dyn_cast<ConvOp>(op);
  if (!(convolution ? !isDepthwise(convolution) : mlir::isa<MatMulOp>(op)) ||
      dtypeOf(op->getResult(0)) != DType::I32)
    return {};
  llvm::SmallVector<Quantized, 2> operands;
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    std::optional<Quantized> found = Quantized::of(builder, operand.get());
    if (!found || !findWidening(withoutViews(operand.get())) ||
        !found->isUniformAlong(summedAxes(op, operand.getOperandNumber())))
      return {};
    operands.push_back(*found);
  }
  for (const Dot &dot : dotsOf(target))
    if (IntegerProduct product(op, operands[0], operands[1], dot);
        dot.isWorthPadding() && product.isPossible())
      return product.build();
  return {};
}

namespace {
struct PackIntegers : impl::PackIntegersBase<PackIntegers> {
  void runOnOperation() override {
    mlir::FailureOr<Target> target = Target::of(getOperation());
    auto rewrite = [&](Operation *op, Builder &builder) { return pack(op, builder, *target); };
    if (mlir::failed(target) || mlir::failed(replaceEach<Operation *>(getOperation(), rewrite)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
