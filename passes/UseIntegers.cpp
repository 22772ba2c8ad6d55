#include "dialect/Widening.h"
#include "passes/DeadCode.h"
#include "passes/FoldConstants.h"
#include "passes/Passes.h"
#include "passes/Replace.h"
#include "passes/narrow/Quantized.h"
#include "passes/narrow/Requantization.h"
#include "passes/simplify/Rules.h"

using mlir::Operation;

namespace ingot {

#define GEN_PASS_DEF_USEINTEGERS
#include "passes/Passes.h.inc"

/// Nothing unless the operand is integers whose scale can be applied to the sums.
static std::optional<Quantized> findLevels(Builder &builder, Operation *op, unsigned operand) {
  std::optional<Quantized> found = Quantized::of(builder, op->getOperand(operand));
  if (!found || !isInteger(found->levels.dtype()) || !isNarrow(found->levels.dtype()) ||
      bytesOf(found->zero.dtype()) > bytesOf(DType::I32) ||
      !found->isUniformAlong(summedAxes(op, operand)))
    return std::nullopt;
  return found;
}

static IntegerRange stepsOf(const Quantized &x) {
  return IntegerRange::of(x.levels.value()) - IntegerRange::of(x.zero.value());
}

static double magnitudeOf(const Quantized &x) {
  return static_cast<double>(stepsOf(x).magnitude());
}

/// The most that the magnitudes of the weights of one sum add up to.
static double largestSum(Operation *op, const Quantized &weights) {
  double terms = 1;
  for (int64_t axis : summedAxes(op, 1))
    terms *= static_cast<double>(weights.levels.dim(axis).highest());
  return terms * magnitudeOf(weights);
}

/// The same from the weights themselves, which 16-bit activations need in all but short sums.
static double largestActualSum(const Quantized &weights) {
  std::optional<Array> levels = findWeights(weights.levels.value());
  if (!levels || splatOf(weights.zero.value()) != 0.0 || levels->size() == 0)
    return INFINITY;
  std::vector<double> sums(levels->shape().back());
  for (int64_t index : llvm::seq(levels->size()))
    sums[index % sums.size()] += std::fabs(levels->doubleAt(index));
  return *llvm::max_element(sums);
}

/// No instruction multiplies wider steps than `i16` as fast as floats.
static bool suitsIntegers(Operation *op, const Quantized &x, const Quantized &weights) {
  if (!stepsOf(x).fits(DType::I16) || !stepsOf(weights).fits(DType::I16))
    return false;
  double room = INT32_MAX / magnitudeOf(x);
  return largestSum(op, weights) <= room || largestActualSum(weights) <= room;
}

static Tensor multiplyLevels(Operation *op, Builder &builder) {
  if (!mlir::isa<MatMulOp, ConvOp>(op) || dtypeOf(op->getResult(0)) != DType::F32)
    return {};
  std::optional<Quantized> weights = findLevels(builder, op, 1);
  if (!weights)
    return {};
  auto multiply = [&](Tensor left) {
    Tensor right = widen(weights->levels, left.dtype(), weights->zero);
    return cast(reapply(op, {left, right}, left.dtype(), shapeOf(op->getResult(0))), DType::F32);
  };
  std::optional<Quantized> x = findLevels(builder, op, 0);
  if (!x || !suitsIntegers(op, *x, *weights))
    return multiply(builder.wrap(op->getOperand(0))) * weights->scale;
  Tensor sums = multiply(widen(x->levels, DType::I32, x->zero));
  // A scale for each row and one for each column are not worth multiplying out.
  return x->scale.size() == 1 || weights->scale.size() == 1 ? sums * (x->scale * weights->scale)
                                                            : sums * x->scale * weights->scale;
}

namespace {
struct UseIntegers : impl::UseIntegersBase<UseIntegers> {
  void runOnOperation() override {
    mlir::ModuleOp module = getOperation();
    bool hasLevels =
        module.walk([](DequantizeOp) { return mlir::WalkResult::interrupt(); }).wasInterrupted();
    if (!hasLevels)
      return;
    if (mlir::failed(replaceEach<Operation *>(module, multiplyLevels)))
      return signalPassFailure();
    for (auto rewrite : {quantizeBeforeMoving, lookUpInTable, mergeScales}) {
      // Each looks for constants, and for values that have one use.
      foldConstants(module);
      if (mlir::failed(replaceEach<QuantizeOp>(module, rewrite)))
        return signalPassFailure();
    }
  }
};
} // namespace

} // namespace ingot
