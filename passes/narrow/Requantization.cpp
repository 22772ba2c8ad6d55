#include "passes/narrow/Requantization.h"

#include "dialect/Access.h"
#include "dialect/Evaluator.h"
#include "dialect/Widening.h"
#include "kernels/Emitter.h"
#include "passes/simplify/Rules.h"

#include <cmath>

using mlir::Operation;
using mlir::Value;

namespace ingot {

/// Longer chains of ops are left as they are, which bounds the time for each `quantize`.
constexpr int kMaxDepth = 24;

/// Whether it has one positive scale and one zero point, both constant. It then keeps the order of
/// numbers.
static bool isPerTensor(QuantizeOp op) {
  std::optional<Array> scale = uniformElement(op.getScale());
  return scale && scale->dtype() == DType::F32 && std::isnormal(scale->elements<float>()[0]) &&
         scale->doubleAt(0) > 0 && uniformElement(op.getZero());
}

static Tensor scalarOf(Builder &builder, Value uniform) {
  return reshape(withoutRepeats(builder, uniform), {});
}

static Tensor quantizeLike(QuantizeOp op, Tensor x) {
  return quantize(x, scalarOf(x.builder(), op.getScale()), scalarOf(x.builder(), op.getZero()),
                  op.getTies(), op.lowest(), op.highest());
}

//===------------------------------------------------------------------------------------------===//
// Ops that move elements
//===------------------------------------------------------------------------------------------===//

/// The operands of which the op's elements are copies.
static mlir::OperandRange movedOperands(Operation *op) {
  auto pool = mlir::dyn_cast<PoolOp>(op);
  bool takesFirst = mlir::isa<ViewOp, GatherOp>(op) || (pool && pool.getCombiner() == Binary::Max);
  // Where there may be nothing to pick, a gather gives zeros, which are not the zero point.
  if (takesFirst && always(sizeOf(op->getOperand(0)) > 0))
    return op->getOperands().take_front();
  return op->getOperands().take_front(mlir::isa<ConcatOp, PadOp>(op) ? op->getNumOperands() : 0);
}

static bool isLeaf(Value value) {
  auto real = value.getDefiningOp<DequantizeOp>();
  std::optional<double> number = splatOf(real ? real.getScale() : value);
  return number && std::isfinite(*number) && (!real || isInteger(dtypeOf(real.getInput())));
}

static bool onlyMovesLevels(Value value, int depth = kMaxDepth) {
  if (isLeaf(value))
    return true;
  Operation *op = value.getDefiningOp();
  return op && depth > 0 && value.hasOneUse() && !movedOperands(op).empty() &&
         llvm::all_of(movedOperands(op),
                      [&](Value operand) { return onlyMovesLevels(operand, depth - 1); });
}

static Tensor moveLevels(QuantizeOp op, Tensor x) {
  if (isLeaf(x.value()))
    return quantizeLike(op, x);
  Operation *move = x.value().getDefiningOp();
  Tensors operands = x.builder().wrap(move->getOperands());
  for (size_t index : llvm::seq(movedOperands(move).size()))
    operands[index] = moveLevels(op, operands[index]);
  Tensor moved = reapply(move, operands, dtypeOf(op), x.shape());
  // A window that lies all in the padding gives the type's lowest number.
  return mlir::isa<PoolOp>(move) ? maximum(moved, Dim(op.lowest())) : moved;
}

Tensor quantizeBeforeMoving(QuantizeOp op, Builder &builder) {
  if (!isPerTensor(op) || isLeaf(op.getInput()) || !onlyMovesLevels(op.getInput()))
    return {};
  return moveLevels(op, builder.wrap(op.getInput()));
}

//===------------------------------------------------------------------------------------------===//
// Linear functions
//===------------------------------------------------------------------------------------------===//

static bool isFiniteConstant(Value value) {
  auto constant = withoutViews(value).getDefiningOp<ConstantOp>();
  Array array = constant ? toArray(constant.getValue()) : Array();
  return constant && llvm::all_of(llvm::seq(array.size()), [&](int64_t index) {
           return std::isfinite(array.doubleAt(index));
         });
}

/// Whether it is a sum of constants and of integers times constants, and so is never a NaN.
static bool isLinear(Value value, int depth = kMaxDepth) {
  Operation *op = value.getDefiningOp();
  if (isFiniteConstant(value))
    return true;
  if (auto real = mlir::dyn_cast_if_present<DequantizeOp>(op))
    return isInteger(dtypeOf(real.getInput())) && isFiniteConstant(real.getScale());
  if (!op || depth == 0 || !value.hasOneUse())
    return false;
  if (mlir::isa<CastOp>(op))
    return isInteger(dtypeOf(op->getOperand(0)));
  auto binary = mlir::dyn_cast<BinaryOp>(op);
  bool combines =
      binary && (binary.getFunction() == Binary::Mul
                     ? llvm::any_of(op->getOperands(), isFiniteConstant)
                     : llvm::is_contained({Binary::Add, Binary::Sub}, binary.getFunction()));
  return (combines || mlir::isa<ReshapeOp, TransposeOp>(op)) &&
         llvm::all_of(op->getOperands(),
                      [&](Value operand) { return isLinear(operand, depth - 1); });
}

/// A linear `x`, with its constants divided by the scalar `divisor`.
static Tensor divideConstants(Tensor x, Tensor divisor) {
  Operation *op = x.value().getDefiningOp();
  if (isFiniteConstant(x.value()))
    return x / divisor;
  if (mlir::isa<CastOp>(op))
    return x * (1 / divisor);
  Tensors operands = x.builder().wrap(op->getOperands());
  llvm::MutableArrayRef<Tensor> divided = operands;
  if (auto binary = mlir::dyn_cast<BinaryOp>(op); binary && binary.getFunction() == Binary::Mul)
    divided = divided.slice(isFiniteConstant(binary.getRhs()) ? 1 : 0, 1);
  else if (mlir::isa<DequantizeOp>(op))
    divided = divided.slice(1, 1);
  for (Tensor &operand : divided)
    operand = divideConstants(operand, divisor);
  return reapply(op, operands, x.dtype(), x.shape());
}

/// The level of a constant.
static int64_t levelOf(QuantizeOp op, Value number) {
  Builder builder(op);
  Tensor level = quantizeLike(op, scalarOf(builder, number));
  return ConstantFinder().find(level.value())->intAt(0);
}

Tensor mergeScales(QuantizeOp op, Builder &builder) {
  if (!isPerTensor(op))
    return {};
  Value x = op.getInput();
  int64_t low = op.lowest(), high = op.highest();
  llvm::SmallVector<Operation *> views;
  for (Operation *next; (next = x.getDefiningOp()) && x.hasOneUse(); x = next->getOperand(0)) {
    auto bound = mlir::dyn_cast<BinaryOp>(next);
    if (mlir::isa<ReshapeOp, TransposeOp>(next)) {
      views.push_back(next);
    } else if (bound && llvm::is_contained({Binary::Max, Binary::Min}, bound.getFunction()) &&
               uniformElement(bound.getRhs()) && isFiniteConstant(bound.getRhs())) {
      int64_t level = std::clamp(levelOf(op, bound.getRhs()), low, high);
      (bound.getFunction() == Binary::Max ? low : high) = level;
    } else {
      break;
    }
  }
  if (!isLinear(x))
    return {};
  Tensor steps = divideConstants(builder.wrap(x), scalarOf(builder, op.getScale()));
  Tensor levels =
      quantize(steps, steps.scalar(1), scalarOf(builder, op.getZero()), op.getTies(), low, high);
  for (Operation *view : llvm::reverse(views))
    levels = reapply(view, levels, levels.dtype(), shapeOf(view->getResult(0)));
  return levels;
}

//===------------------------------------------------------------------------------------------===//
// Tables
//===------------------------------------------------------------------------------------------===//

namespace {
/// Computes a pointwise function of one tensor of bytes again, for each of the 256.
struct Tabulation {
  explicit Tabulation(Builder &builder) : builder(builder) {}

  Tensor entriesOf(Value value, int depth = kMaxDepth) {
    if (auto found = entries.find(value); found != entries.end())
      return found->second;
    return entries[value] = compute(value, depth);
  }

  Tensor compute(Value value, int depth) {
    if (uniformElement(value))
      return broadcast(scalarOf(builder, value), count);
    Operation *op = value.getDefiningOp();
    if (isInteger(dtypeOf(value)) && bytesOf(dtypeOf(value)) == 1 && depth < kMaxDepth) {
      if (std::exchange(argument, value))
        return {};
      return cast(builder.iota(DType::I32, count, 0), dtypeOf(value));
    }
    if (!op || !isPointwise(op) || depth == 0)
      return {};
    Tensors operands;
    for (Value operand : op->getOperands())
      if (!operands.emplace_back(entriesOf(operand, depth - 1)))
        return {};
    return reapply(op, operands, dtypeOf(value), count);
  }

  Builder &builder;
  const Dim count = 256;
  Value argument;
  llvm::DenseMap<Value, Tensor> entries;
};
} // namespace

Tensor lookUpInTable(QuantizeOp op, Builder &builder) {
  // A few elements are computed together, in one vector.
  constexpr int64_t kMinElements = 16;
  if (always(sizeOf(op) < kMinElements))
    return {};
  Tabulation tabulation(builder);
  Tensor table = tabulation.entriesOf(op);
  // A look-up loads each lane on its own, which takes about as long as this many instructions.
  constexpr int64_t kLookUp = 20;
  if (!table || !tabulation.argument || instructionsFor(table.value()) < kLookUp)
    return {};
  std::optional<Array> entries = ConstantFinder().find(table.value());
  Tensor bytes = bitcast(builder.wrap(tabulation.argument), DType::U8);
  return entries ? gather(builder.constant(*entries), bytes, 0) : Tensor();
}

} // namespace ingot
