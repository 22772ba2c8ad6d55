// Quantised tensors. Views go behind a `dequantize`, so that it stands right before the op that
// computes with it, and weights are rearranged while they are narrow.

#include "dialect/Access.h"
#include "dialect/Widening.h"
#include "passes/simplify/Rules.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using mlir::Operation;
using mlir::Value;

namespace ingot {

static Tensor viewLevels(Builder &builder, Operation *view) {
  auto real = view->getOperand(0).getDefiningOp<DequantizeOp>();
  if (!real)
    return {};
  Tensors operands = builder.wrap(real->getOperands());
  for (Tensor &operand : operands)
    operand = reapply(view, operand, operand.dtype(), shapeOf(view->getResult(0)));
  return dequantize(operands[0], operands[1], operands[2]);
}

/// Joins one operand of several `dequantize` ops, keeping the repeats that they all have.
static Tensor joinOperand(Builder &builder, ConcatOp op, unsigned number) {
  auto axis = static_cast<int64_t>(op.getAxis());
  Shape shape(rankOf(op), 1);
  auto operandOf = [&](Value real) { return real.getDefiningOp()->getOperand(number); };
  for (Value real : op.getInputs())
    for (auto [size, own] : llvm::zip_equal(shape, shapeWithoutRepeats(operandOf(real))))
      size = own == 1 ? size : own;
  Tensors parts;
  for (Value real : op.getInputs()) {
    shape[axis] = shapeOf(real)[axis];
    parts.push_back(broadcast(withoutRepeats(builder, operandOf(real)), shape));
  }
  return concat(parts, axis);
}

/// Weights in several parts, such as those of a cell's gates.
static Tensor simplify(Builder &builder, ConcatOp op) {
  auto first = op.getInputs().front().getDefiningOp<DequantizeOp>();
  auto isAlike = [&](Value input) {
    auto real = input.getDefiningOp<DequantizeOp>();
    return real && withoutViews(real.getInput()).getDefiningOp<ConstantOp>() &&
           llvm::equal(real->getOperands(), first->getOperands(),
                       [](Value a, Value b) { return dtypeOf(a) == dtypeOf(b); });
  };
  if (!first || !llvm::all_of(op.getInputs(), isAlike))
    return {};
  Tensor levels = joinOperand(builder, op, 0), scale = joinOperand(builder, op, 1);
  return broadcast(dequantize(levels, scale, joinOperand(builder, op, 2)), shapeOf(op));
}

/// What is as wide as it will be gains nothing from being a `dequantize`, and may be folded.
static Tensor simplify(Builder &builder, DequantizeOp op) {
  Tensor x = builder.wrap(op.getInput()), zero = builder.wrap(op.getZero());
  if (isNarrow(x.dtype()) || decodes(op.getInput().getDefiningOp()))
    return {};
  DType exact = isFloat(x.dtype()) ? dtypeOf(op) : DType::I32;
  return cast(cast(x, exact) - cast(zero, exact), dtypeOf(op)) * builder.wrap(op.getScale());
}

/// Levels survive the trip to float32 and back, unless the scale is extreme.
static Tensor simplify(Builder &builder, QuantizeOp op) {
  constexpr double kMaxScale = 0x1p100;
  auto real = op.getInput().getDefiningOp<DequantizeOp>();
  if (!real || dtypeOf(real.getInput()) != dtypeOf(op))
    return {};
  std::optional<double> scale = splatOf(op.getScale()), zero = splatOf(op.getZero());
  if (!scale || !zero || scale != splatOf(real.getScale()) || zero != splatOf(real.getZero()) ||
      !(std::fabs(*scale) < kMaxScale && std::fabs(*scale) > 1 / kMaxScale))
    return {};
  IntegerRange range = IntegerRange::of(real.getInput());
  Tensor levels = builder.wrap(real.getInput());
  if (range.low < op.lowest())
    levels = maximum(levels, Dim(op.lowest()));
  return range.high > op.highest() ? minimum(levels, Dim(op.highest())) : levels;
}

Tensor simplifyLevels(Builder &builder, Operation *op) {
  return llvm::TypeSwitch<Operation *, Tensor>(op)
      .Case<ReshapeOp, TransposeOp, SliceOp>([&](auto) { return viewLevels(builder, op); })
      .Case<ConcatOp, DequantizeOp, QuantizeOp>(
          [&](auto typed) { return simplify(builder, typed); })
      .Default(Tensor());
}

} // namespace ingot
