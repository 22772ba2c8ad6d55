// Shorter ways to pick and join the same elements. Broadcasts end up last in a chain of views,
// where the ops that follow can see them.

#include "dialect/Access.h"
#include "dialect/SizeFinder.h"
#include "passes/simplify/Rules.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

using mlir::Operation;
using mlir::Value;

namespace ingot {

/// Whether a view takes all of its operand's elements, in order.
static bool onlyReshapes(ViewOp view) {
  Value result = view->getResult(0);
  ViewLayout layout = view.getLayout();
  for (auto [size, stride, dense] :
       llvm::zip(shapeOf(result), layout.strides, rowMajorStrides(shapeOf(result))))
    if (size != 1 && stride != dense)
      return false;
  return sizeOf(result) == sizeOf(view->getOperand(0));
}

/// The shape that broadcasts to `target` as `distinct` does to `shape`, unless an axis of `target`
/// mixes repeated and distinct elements.
static std::optional<Shape> regroupRepeats(Dims distinct, Dims shape, Dims target) {
  Shape regrouped;
  size_t axis = 0;
  // The unused part of a run of axes that are all repeated or all distinct.
  Dim run = 1;
  bool repeats = false;
  for (const Dim &size : target) {
    for (; axis < shape.size(); run *= shape[axis++]) {
      if (run == 1)
        repeats = distinct[axis] == 1;
      else if (shape[axis] != 1 && repeats != (distinct[axis] == 1))
        break;
    }
    if (!divides(size, run))
      return std::nullopt;
    run /= size;
    regrouped.push_back(repeats ? 1 : size);
  }
  return regrouped;
}

static Tensor simplify(Builder &builder, ReshapeOp op) {
  Value input = op.getInput();
  if (input.getType() == op.getType())
    return builder.wrap(input);
  if (auto inner = input.getDefiningOp<ReshapeOp>())
    return reshape(builder.wrap(inner.getInput()), shapeOf(op));
  if (auto inner = input.getDefiningOp<BroadcastOp>())
    if (auto shape = regroupRepeats(shapeWithoutRepeats(input), shapeOf(input), shapeOf(op)))
      return broadcast(reshape(builder.wrap(inner.getInput()), *shape), shapeOf(op));
  return {};
}

static Tensor simplify(Builder &builder, BroadcastOp op) {
  if (auto inner = op.getInput().getDefiningOp<BroadcastOp>())
    return broadcast(builder.wrap(inner.getInput()), shapeOf(op));
  auto inner = op.getInput().getDefiningOp<ReshapeOp>();
  auto trimmed = [](Value value) {
    return shapeOf(value).drop_while([](const Dim &size) { return size == 1; });
  };
  if (inner && rankOf(inner.getInput()) < rankOf(inner) &&
      trimmed(inner.getInput()) == trimmed(inner))
    return broadcast(builder.wrap(inner.getInput()), shapeOf(op));
  return {};
}

static Tensor simplify(Builder &builder, TransposeOp op) {
  if (op.getInput().getDefiningOp<BroadcastOp>())
    return broadcast(transpose(withoutRepeats(builder, op.getInput()), op.getPermutation()),
                     shapeOf(op));
  auto inner = op.getInput().getDefiningOp<TransposeOp>();
  if (!inner)
    return {};
  IntVector permutation;
  for (int64_t axis : op.getPermutation())
    permutation.push_back(inner.getPermutation()[axis]);
  return transpose(builder.wrap(inner.getInput()), permutation);
}

static Tensor sliceOfConcat(Builder &builder, SliceOp op, ConcatOp joined) {
  // Each slice searches the inputs, which would take quadratic time if they were many.
  constexpr size_t kMaxInputs = 1024;
  if (joined.getInputs().size() > kMaxInputs)
    return {};
  size_t axis = joined.getAxis();
  Shape starts(op.getStarts());
  for (Value input : joined.getInputs()) {
    auto [first, last] = endsOfSlice(starts[axis], shapeOf(op)[axis], op.getSteps()[axis]);
    if (always(first >= 0) && always(last < shapeOf(input)[axis]))
      return slice(builder.wrap(input), starts, shapeOf(op), op.getSteps());
    starts[axis] -= shapeOf(input)[axis];
  }
  return {};
}

static Tensor simplify(Builder &builder, SliceOp op) {
  Value input = op.getInput();
  Shape starts(op.getStarts()), sizes(shapeOf(op));
  IntVector steps(op.getSteps());
  if (auto inner = input.getDefiningOp<SliceOp>()) {
    for (auto [axis, step] : llvm::enumerate(inner.getSteps())) {
      starts[axis] = inner.getStarts()[axis] + starts[axis] * step;
      steps[axis] *= step;
    }
    return slice(builder.wrap(inner.getInput()), starts, sizes, steps);
  }
  if (input.getDefiningOp<BroadcastOp>()) {
    Tensor distinct = withoutRepeats(builder, input);
    for (auto [axis, size] : llvm::enumerate(distinct.shape()))
      if (size == 1)
        std::tie(starts[axis], sizes[axis]) = std::pair(0, 1);
    return broadcast(slice(distinct, starts, sizes, steps), shapeOf(op));
  }
  auto joined = input.getDefiningOp<ConcatOp>();
  return joined ? sliceOfConcat(builder, op, joined) : Tensor();
}

static Tensor simplify(Builder &builder, WindowsOp op) {
  if (product(shapeWithoutRepeats(op.getInput())) != 1)
    return {};
  return broadcast(withoutRepeats(builder, op.getInput()), shapeOf(op));
}

static Tensor simplify(Builder &builder, PadOp op) {
  if (op.getInput().getType() == op.getType())
    return builder.wrap(op.getInput());
  std::optional<Array> value = uniformElement(op.getValue());
  if (sizeOf(op.getInput()) == 0 || (value && isAll(op.getInput(), *value)))
    return broadcast(builder.wrap(op.getValue()), shapeOf(op));
  return {};
}

static Tensor simplify(Builder &builder, ConcatOp op) {
  Tensors inputs = builder.wrap(op.getInputs());
  llvm::erase_if(inputs, [](Tensor input) { return input.size() == 0; });
  if (inputs.size() > 1 && inputs.size() == op.getNumOperands())
    return {};
  return concat(inputs, static_cast<int64_t>(op.getAxis()));
}

/// Where a block starts that can move up to `room`, if the one integer in `start` is known.
static std::optional<Dim> findStart(Value start, const Dim &room) {
  if (std::optional<Array> known = uniformElement(start))
    return minimum(clampedStart(*known, room.highest()), room);
  auto size = withoutViews(start).getDefiningOp<SizeOp>();
  std::optional<Shape> known = size ? SizeFinder().find(size) : std::nullopt;
  return known ? std::optional(minimum(maximum(known->front(), 0), room)) : std::nullopt;
}

static Tensor simplify(Builder &builder, DynamicSliceOp op) {
  if (sizeOf(op.getInput()) == 0)
    return builder.wrap(op.getResult()).filled(0);
  Shape starts;
  for (auto [start, size, count] : llvm::zip(op.getStarts(), shapeOf(op.getInput()), shapeOf(op))) {
    if (!always(count <= size))
      return {};
    std::optional<Dim> known = count == size ? 0 : findStart(start, size - count);
    if (!known)
      return {};
    starts.push_back(*known);
  }
  return slice(builder.wrap(op.getInput()), starts, shapeOf(op));
}

static Tensor simplify(Builder &builder, UpdateSliceOp op) {
  if (sizeOf(op.getUpdate()) == 0)
    return builder.wrap(op.getInput());
  return op.getUpdate().getType() == op.getType() ? builder.wrap(op.getUpdate()) : Tensor();
}

static Tensor simplify(Builder &builder, GatherOp op) {
  Tensor input = builder.wrap(op.getInput());
  auto axis = static_cast<int64_t>(op.getAxis());
  if (input.size() == 0)
    return builder.wrap(op.getResult()).filled(0);
  if (sizeOf(op.getIndices()) != 1 || !always(input.dim(axis) > 0))
    return {};
  std::optional<Dim> index = findStart(op.getIndices(), input.dim(axis) - 1);
  return index ? reshape(sliceAxis(input, axis, *index, 1), shapeOf(op)) : Tensor();
}

static Tensor simplify(Builder &builder, ScatterOp op) {
  return sizeOf(op.getUpdates()) == 0 ? builder.wrap(op.getInput()) : Tensor();
}

/// A constant whose elements are all the same need not be stored.
static Tensor simplify(Builder &builder, ConstantOp op) {
  // A blob that a dump left out is not really all zeros.
  auto blob = mlir::dyn_cast<mlir::DenseResourceElementsAttr>(op.getValue());
  if (sizeOf(op) == 1 || (blob && blob.getData().empty()))
    return {};
  Array array = toArray(op.getValue()), first(array.dtype(), {});
  size_t width = first.bytes().size();
  if (array.bytes().drop_front(width) != array.bytes().drop_back(width))
    return {};
  llvm::copy(array.bytes().take_front(width), first.bytes().begin());
  return broadcast(builder.constant(first), shapeOf(op));
}

Tensor simplifyMovement(Builder &builder, Operation *op) {
  if (auto view = mlir::dyn_cast<ViewOp>(op);
      view && !mlir::isa<ReshapeOp>(op) && onlyReshapes(view))
    return reshape(builder.wrap(op->getOperand(0)), shapeOf(op->getResult(0)));
  return llvm::TypeSwitch<Operation *, Tensor>(op)
      .Case<ReshapeOp, BroadcastOp, TransposeOp, SliceOp, WindowsOp, PadOp, ConcatOp,
            DynamicSliceOp, UpdateSliceOp, GatherOp, ScatterOp, ConstantOp>(
          [&](auto typed) { return simplify(builder, typed); })
      .Default(Tensor());
}

} // namespace ingot
