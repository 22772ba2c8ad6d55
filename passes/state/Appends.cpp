#include "passes/state/Appends.h"

using namespace mlir;

namespace ingot {
namespace {

/// Where the elements of a tensor lie in a piece of state.
struct StateWindow {
  /// As in `Append`.
  IntVector axes;
  Shape starts;

  bool operator==(const StateWindow &) const = default;
};

} // namespace

static StateWindow withoutUnitAxes(StateWindow window, Dims shape) {
  for (auto [axis, size] : llvm::zip_equal(window.axes, shape))
    axis = size == 1 ? -1 : axis;
  return window;
}

static StateWindow wholeOf(Value state) {
  return withoutUnitAxes({llvm::to_vector<6>(llvm::seq(rankOf(state))), Shape(rankOf(state), 0)},
                         shapeOf(state));
}

/// For an op that only renumbers axes: the window of its result from that of its operand, or the
/// other way.
static std::optional<StateWindow> passThrough(Operation *op, StateWindow window, bool isForward) {
  if (op->hasTrait<trait::ForwardsValue>())
    return window;
  if (auto transpose = dyn_cast<TransposeOp>(op)) {
    IntVector known = window.axes;
    for (auto [result, operand] : llvm::enumerate(transpose.getPermutation()))
      window.axes[isForward ? result : operand] = known[isForward ? operand : result];
    return window;
  }
  if (!isa<ReshapeOp>(op))
    return std::nullopt;
  auto longAxes = [](Value value) {
    return llvm::filter_to_vector(shapeOf(value), [](const Dim &size) { return size != 1; });
  };
  if (longAxes(op->getOperand(0)) != longAxes(op->getResult(0)))
    return std::nullopt;
  IntVector known = std::exchange(window.axes, {});
  llvm::erase(known, -1);
  Ints next = known;
  for (const Dim &size : shapeOf(isForward ? op->getResult(0) : op->getOperand(0)))
    window.axes.push_back(size == 1 ? -1 : next.consume_front());
  return window;
}

/// Nothing unless `value` is a view of a box within `feed`.
static std::optional<StateWindow> findInFeed(Value value, Value feed) {
  SmallVector<Operation *> views;
  for (; value != feed; value = views.back()->getOperand(0)) {
    Operation *op = views.emplace_back(value.getDefiningOp());
    if (!op || !(isa<ViewOp>(op) || op->hasTrait<trait::ForwardsValue>()))
      return std::nullopt;
  }
  std::optional<StateWindow> window = wholeOf(feed);
  for (Operation *op : llvm::reverse(views)) {
    auto slice = dyn_cast<SliceOp>(op);
    if (slice && llvm::all_of(slice.getSteps(), [](int64_t step) { return step == 1; })) {
      for (auto [axis, start, size] :
           llvm::zip_equal(window->axes, slice.getStarts(), shapeOf(slice))) {
        if (axis >= 0)
          window->starts[axis] += start;
        else if (size != 1)
          return std::nullopt;
      }
      window = withoutUnitAxes(*window, shapeOf(slice));
    } else if (window = passThrough(op, *window, /*isForward=*/true); !window) {
      return std::nullopt;
    }
  }
  return window;
}

static std::optional<Append> matchAppend(ConcatOp concat, const StateWindow &window, Value feed) {
  Value old = concat.getInputs().front();
  if (findInFeed(old, feed) != window || !areFixed(window.starts))
    return std::nullopt;
  StatePart part{window.starts, Shape(rankOf(feed), 1)};
  for (auto [axis, size] : llvm::zip_equal(window.axes, shapeOf(old)))
    if (axis >= 0)
      part.sizes[axis] = size;
  for (auto [size, whole] : llvm::zip_equal(part.sizes, shapeOf(feed)))
    if (size != whole && !(size.isFixed() && whole.isFixed()))
      return std::nullopt;
  return Append{concat, part, window.axes};
}

/// `value` is at `window` in the fetch.
static bool collect(Value value, StateWindow window, Value feed, SmallVectorImpl<Append> &appends) {
  Operation *op = value.getDefiningOp();
  for (; op && !isa<ConcatOp>(op); op = op->getOperand(0).getDefiningOp()) {
    std::optional<StateWindow> before = passThrough(op, window, /*isForward=*/false);
    if (!before)
      return false;
    window = std::move(*before);
  }
  auto concat = cast_if_present<ConcatOp>(op);
  int64_t axis = concat ? window.axes[concat.getAxis()] : -1;
  if (axis < 0)
    return false;
  if (!shapeOf(feed)[axis].isFixed()) {
    std::optional<Append> append = matchAppend(concat, window, feed);
    if (append)
      appends.push_back(*append);
    return append.has_value();
  }
  for (Value input : concat.getInputs()) {
    if (!collect(input, withoutUnitAxes(window, shapeOf(input)), feed, appends))
      return false;
    window.starts[axis] += shapeOf(input)[concat.getAxis()];
  }
  return true;
}

SmallVector<Append, 2> findAppends(Value feed, Value fetch) {
  auto mayGrowTo = [](const Dim &before, const Dim &after) {
    return !before.isFixed() || before == after;
  };
  SmallVector<Append, 2> appends;
  if (!llvm::equal(shapeOf(feed), shapeOf(fetch), mayGrowTo) ||
      !collect(fetch, wholeOf(fetch), feed, appends))
    return {};
  return appends;
}

/// The state's axes in the order that `axes` has them, and then those that it leaves out.
static IntVector completeOrder(Ints axes, int64_t rank) {
  IntVector order(axes);
  llvm::erase(order, -1);
  for (int64_t axis : llvm::seq(rank))
    if (!llvm::is_contained(axes, axis))
      order.push_back(axis);
  return order;
}

Tensor Append::toState(Tensor x) {
  Shape sizes = part.sizes;
  sizes[axis()] = x.dim(static_cast<int64_t>(concat.getAxis()));
  IntVector order = completeOrder(axes, std::ssize(sizes)), inverse(order.size());
  Shape permuted;
  for (auto [position, own] : llvm::enumerate(order)) {
    inverse[own] = static_cast<int64_t>(position);
    permuted.push_back(sizes[own]);
  }
  return transpose(reshape(x, permuted), inverse);
}

Tensor Append::fromState(Tensor x) {
  Shape shape =
      llvm::map_to_vector<6>(axes, [&](int64_t own) { return own < 0 ? Dim(1) : x.dim(own); });
  return reshape(transpose(x, completeOrder(axes, x.rank())), shape);
}

} // namespace ingot
