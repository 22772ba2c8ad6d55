// Shorter ways to pick and join the same elements. Broadcasts end up last in a chain of views,
// where the ops that follow can see them.

#include "dialect/Evaluator.h"
#include "passes/simplify/Rules.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/ADT/TypeSwitch.h"

using mlir::Operation;
using mlir::Value;

namespace ingot {

/// Whether a view takes all of its operand's elements, in order.
static bool onlyReshapes(ViewOp view) {
  Value result = view->getResult(0);
  Layout layout = view.getLayout();
  for (auto [size, stride, dense] :
       llvm::zip(shapeOf(result), layout.strides, rowMajorStrides(shapeOf(result))))
    if (size != 1 && stride != dense)
      return false;
  return sizeOf(result) == sizeOf(view->getOperand(0));
}

/// The shape that broadcasts to `target` as `distinct` does to `shape`, unless an axis of `target`
/// mixes repeated and distinct elements.
static std::optional<Shape> regroupRepeats(Ints distinct, Ints shape, Ints target) {
  Shape regrouped;
  size_t axis = 0;
  // The unused part of a run of axes that are all repeated or all distinct.
  int64_t run = 1;
  bool repeats = false;
  for (int64_t size : target) {
    for (; axis < shape.size(); run *= shape[axis++]) {
      if (run == 1)
        repeats = distinct[axis] == 1;
      else if (shape[axis] != 1 && repeats != (distinct[axis] == 1))
        break;
    }
    if (run % size != 0)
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
    return shapeOf(value).drop_while([](int64_t size) { return size == 1; });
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
  Shape permutation;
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
  int64_t reach = (shapeOf(op)[axis] - 1) * op.getSteps()[axis];
  for (Value input : joined.getInputs()) {
    auto [first, last] = std::minmax({starts[axis], starts[axis] + reach});
    if (first >= 0 && last < shapeOf(input)[axis])
      return slice(builder.wrap(input), starts, shapeOf(op), op.getSteps());
    starts[axis] -= shapeOf(input)[axis];
  }
  return {};
}

static Tensor simplify(Builder &builder, SliceOp op) {
  Value input = op.getInput();
  Shape starts(op.getStarts()), sizes(shapeOf(op)), steps(op.getSteps());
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

static Tensor simplify(Builder &builder, DynamicSliceOp op) {
  Shape starts;
  for (auto [start, size, count] : llvm::zip(op.getStarts(), shapeOf(op.getInput()), shapeOf(op))) {
    std::optional<Array> known = uniformElement(start);
    if (!known && count < size)
      return {};
    starts.push_back(known ? clampedStart(*known, size - count) : 0);
  }
  return slice(builder.wrap(op.getInput()), starts, shapeOf(op));
}

static Tensor simplify(Builder &builder, UpdateSliceOp op) {
  if (sizeOf(op.getUpdate()) == 0)
    return builder.wrap(op.getInput());
  return op.getUpdate().getType() == op.getType() ? builder.wrap(op.getUpdate()) : Tensor();
}

static Tensor simplify(Builder &builder, GatherOp op) {
  std::optional<Array> index = uniformElement(op.getIndices());
  if (!index || sizeOf(op.getIndices()) != 1)
    return {};
  Tensor input = builder.wrap(op.getInput());
  auto axis = static_cast<int64_t>(op.getAxis());
  return reshape(sliceAxis(input, axis, clampedStart(*index, input.dim(axis) - 1), 1), shapeOf(op));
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
  return broadcast(builder.constant(first), array.shape());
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
