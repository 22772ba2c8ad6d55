// The ops that take each row's elements only from the same row of their operands.

#include "passes/rows/Rows.h"

#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ingot::rows {

/// The axis of the result that `axis` of an operand becomes, if the op only carries it along and
/// leaves its size. An op that is not known here carries none.
static std::optional<int64_t> carriedAxis(OpOperand &operand, int64_t axis) {
  Operation *op = operand.getOwner();
  unsigned index = operand.getOperandNumber();
  int64_t rank = rankOf(operand.get()), added = rankOf(op->getResult(0)) - rank;
  auto keptIf = [&](bool isKept) { return isKept ? std::optional(axis) : std::nullopt; };
  auto axisOf = [](auto typed) { return static_cast<int64_t>(typed.getAxis()); };
  return llvm::TypeSwitch<Operation *, std::optional<int64_t>>(op)
      .Case([&](BroadcastOp) { return axis + added; })
      .Case([&](TransposeOp transpose) {
        return llvm::find(transpose.getPermutation(), axis) - transpose.getPermutation().begin();
      })
      .Case([&](SliceOp slice) { return keptIf(slice.getSteps()[axis] == 1); })
      .Case<ConcatOp, ScanOp>([&](auto typed) { return keptIf(axis != axisOf(typed)); })
      .Case<PadOp, DynamicSliceOp, ReduceOp>([&](auto) { return axis; })
      .Case([&](UpdateSliceOp update) {
        return keptIf(shapeOf(update.getUpdate())[axis] == shapeOf(update.getInput())[axis]);
      })
      .Case([&](GatherOp gather) -> std::optional<int64_t> {
        if (index == 1)
          return axisOf(gather) + axis;
        return axis > axisOf(gather) ? axis + added : keptIf(axis < axisOf(gather));
      })
      .Case([&](ScatterOp scatter) -> std::optional<int64_t> {
        int64_t first = axisOf(scatter), after = first + 1 - added;
        if (index == 1)
          return std::nullopt;
        return axis >= after ? axis + added : keptIf(axis < first);
      })
      .Case<TopKOp, SoftmaxOp>([&](auto) { return keptIf(axis != rank - 1); })
      .Case([&](MatMulOp) { return keptIf(axis != (index == 0 ? rank - 1 : rank - 2)); })
      .Case<ConvOp, PoolOp, WindowsOp, OverlapAddOp>(
          [&](auto) { return keptIf(index == 0 && axis == 0); })
      .Default([&](Operation *) {
        return keptIf(isPointwise(op) || op->hasTrait<trait::ReadsOnlyType>());
      });
}

/// The layout in which neighbouring rows are `distance` elements apart, if the shape has one.
static std::optional<Rows> findLayout(Dims shape, const Dim &distance, const Dim &batch) {
  Shape strides = rowMajorStrides(shape);
  for (auto [axis, size, stride] : llvm::enumerate(shape, strides))
    if (divides(stride, distance) && divides(distance / stride * batch, size))
      return Rows{axis, distance / stride};
  return std::nullopt;
}

/// A reshape keeps the distance from one row to the next.
static std::optional<Rows> reshaped(const Facts &facts, ReshapeOp op, const Rows &input) {
  Dims from = shapeOf(op.getInput()), to = shapeOf(op.getResult());
  if (input.inner != 0)
    return findLayout(to, input.inner * rowMajorStrides(from)[*input.axis], facts.batch);
  // Where all positions are alike, the rows may be taken to lie wherever suits the result.
  for (const Rows &layout : facts.layoutsOf(op.getResult()))
    if (layout.axis &&
        findLayout(from, layout.inner * rowMajorStrides(to)[*layout.axis], facts.batch))
      return layout;
  return findLayout(to, product(from.drop_front(*input.axis)) / facts.batch, facts.batch);
}

static std::optional<Rows> carried(const Facts &facts, OpOperand &operand, const Rows &input) {
  Operation *op = operand.getOwner();
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    return reshaped(facts, reshape, input);
  std::optional<int64_t> axis = carriedAxis(operand, *input.axis);
  if (!axis || shapeOf(operand.get())[*input.axis] != shapeOf(op->getResult(0))[*axis])
    return std::nullopt;
  return Rows{axis, input.inner};
}

/// Such as a slice's start, or the value of an `ingot.size`.
static bool hasBatchInAttributes(const Facts &facts, Operation *op) {
  return llvm::any_of(op->getAttrDictionary(), [&](NamedAttribute attribute) {
    auto sizes = dyn_cast<SizesAttr>(attribute.getValue());
    return sizes &&
           llvm::any_of(sizes.getSizes(), [&](const Dim &size) { return facts.countsRows(size); });
  });
}

/// Whether an axis that no operand has comes out alike at all positions.
static bool repeatsAlong(Operation *op, int64_t axis) {
  auto iota = dyn_cast<IotaOp>(op);
  return iota ? iota.getAxisAttr().getInt() != axis : isa<BroadcastOp>(op);
}

Rows carryRows(const Facts &facts, Operation *op) {
  Rows shaped = facts.ofShape(shapeOf(op->getResult(0)), op), result;
  if (sizeOf(op->getResult(0)) == 0)
    return shaped;
  for (OpOperand &operand : op->getOpOperands()) {
    Rows rows = facts.of(operand.get());
    if (rows.axis)
      rows = carried(facts, operand, rows)
                 .value_or(rows.inner == 0 ? Rows::numberedBy(op) : Rows::mixedBy(op));
    result = join(result, rows, op);
  }
  bool isNewAxis = shaped.axis && result.isShared() && !repeatsAlong(op, *shaped.axis);
  if (isNewAxis || hasBatchInAttributes(facts, op))
    result = join(result, Rows::numberedBy(op), op);
  return join(result, shaped, op);
}

} // namespace ingot::rows
