#include "compiler/formulas/GeneralReductions.h"

#include "compiler/formulas/Common.h"

using llvm::ArrayRef;

namespace ingot {

static Tensors each(ArrayRef<Tensor> tensors, llvm::function_ref<Tensor(Tensor)> function) {
  return llvm::map_to_vector<4>(tensors, function);
}

/// Gives all tensors the shape of the first. True if there has been no error at all.
static bool conformAll(Tensors &inputs) {
  for (Tensor &x : inputs) {
    x = conform(x, inputs[0].shape());
    if (x.shape() != inputs[0].shape())
      x.builder().fail("needs operands of one shape, not " + toString(inputs[0].shape()) + " and " +
                       toString(x.shape()));
  }
  return !inputs[0].builder().failed();
}

/// Makes `axes` into one last axis.
static Tensor merged(Tensor x, Ints axes) {
  IntVector kept = otherAxes(x, axes);
  if (x.builder().failed())
    return x;
  return reshape(transpose(x, joinedAxes({kept, axes})),
                 joined({sizesAlong(x, kept), product(sizesAlong(x, axes))}));
}

/// Combines neighbours along the last axis until one element is left, and removes that axis.
static Tensors reducePairwise(Tensors parts,
                              llvm::function_ref<Tensors(ArrayRef<Tensor>)> combine) {
  for (int64_t size = parts[0].fixedDim(-1); size > 1; size -= size / 2) {
    Tensors pairs;
    for (int64_t start : {0, 1})
      pairs.append(each(parts, [&](Tensor x) { return sliceAxis(x, -1, start, size / 2, 2); }));
    for (auto [part, pair] : llvm::zip(parts, combine(pairs)))
      part = size % 2 == 0 ? pair : concat({pair, sliceAxis(part, -1, size - 1, 1)}, -1);
  }
  return each(parts, [](Tensor x) { return squeeze(x, -1); });
}

/// The same for an axis whose length is no number, and not zero. Each round combines every element
/// with one twice as far on as the last did, until the first has taken in all.
static Tensors reduceByDoubling(Tensors parts, const ScalarFunction &combine) {
  Dim size = parts[0].dim(-1);
  Tensor position = positionsAlong(parts[0], -1);
  parts.push_back(position.scalar(1));
  parts = position.builder().loop(
      parts, [&](ArrayRef<Tensor> state) { return state.back() < size; },
      [&](ArrayRef<Tensor> state) {
        Tensor later = position + state.back();
        Tensors pairs(state.drop_back());
        pairs.append(each(state.drop_back(), [&](Tensor x) { return gather(x, later, -1); }));
        Tensors next = combine(pairs);
        for (auto [combined, own] : llvm::zip(next, state))
          combined = select(later < size, combined, own);
        next.push_back(2 * state.back());
        return next;
      });
  parts.pop_back();
  return each(parts, [](Tensor x) { return sliceAt(x, -1, 0); });
}

/// Leaves out an initial value that changes nothing, since it would take a share of a tie's
/// gradient.
static Tensor startingFrom(Tensor initial, Binary combiner, Tensor reduced) {
  bool isNeutral = initial &&
                   splatOf(initial.value()) == identityOf(combiner, initial.dtype()).doubleAt(0) &&
                   isFloat(initial.dtype());
  return isNeutral ? reduced : binary(combiner, reduced, initial);
}

Tensors reduceBy(const ScalarFunction &combine, ArrayRef<Tensor> inputs, ArrayRef<Tensor> initial,
                 Ints axes) {
  Shape shape = sizesAlong(inputs[0], otherAxes(inputs[0], axes));
  Tensors parts(inputs);
  if (!conformAll(parts))
    return parts;
  if (std::optional<Binary> combiner = combine.asCombiner())
    return {startingFrom(initial[0], *combiner, reduceAway(*combiner, parts[0], axes))};
  Tensors ends = each(initial, [&](Tensor x) { return broadcast(x, shape); });
  if (parts[0].size() == 0)
    return ends;
  parts = each(parts, [&](Tensor x) { return merged(x, axes); });
  if (parts[0].dim(-1).isFixed()) {
    ends.append(reducePairwise(parts, combine));
    return combine(ends);
  }
  for (auto [part, first] : llvm::zip(parts, initial))
    part = padAxis(part, first, -1, 1, 0);
  return reduceByDoubling(parts, combine);
}

//===------------------------------------------------------------------------------------------===//
// Windows
//===------------------------------------------------------------------------------------------===//

namespace {
/// A window over every axis, in the dialect's terms: the axes at either end that it leaves alone
/// are the batch and the channels.
class SlidingAxes {
public:
  SlidingAxes(Tensor x, const Window &whole) : shape(x.shape()), last(x.rank()) {
    auto isStill = [&](int64_t axis) {
      return whole.sizes[axis] == 1 && whole.strides[axis] == 1 && whole.low[axis] == 0 &&
             whole.high[axis] == 0;
    };
    while (last - first > 1 && isStill(first))
      ++first;
    while (last - first > 1 && isStill(last - 1))
      --last;
    window = {middle(whole.sizes), middle(whole.strides), middle(whole.dilations),
              middle(whole.low), middle(whole.high)};
  }

  /// To `[batch, space..., channels]`, and back.
  Tensor enter(Tensor x) const {
    return reshape(x, joined({product(before()), middle(shape), product(after())}));
  }
  Tensor leave(Tensor y) const {
    if (y.builder().failed())
      return y;
    return reshape(y, joined({before(), y.shape().drop_front().drop_back(), after()}));
  }
  /// `[batch, positions..., channels, taps]`.
  Tensor taps(Tensor x, Operand padding) const {
    return merged(windows(enter(x), window, padding),
                  axesBetween(1 + window.rank(), 1 + 2 * window.rank()));
  }

  Window window;

private:
  Dims before() const { return Dims(shape).take_front(first); }
  Dims after() const { return Dims(shape).drop_front(last); }
  template <typename Vector>
  Vector middle(const Vector &all) const {
    return Vector(all.begin() + first, all.begin() + last);
  }

  Shape shape;
  int64_t first = 0, last;
};
} // namespace

/// A window as long as its axis that slides in from one end is a running total, as JAX writes it.
static std::optional<Tensor> asScan(Binary combiner, Tensor x, const Window &window) {
  Dim size = x.dim(1), low = window.low[0], high = window.high[0];
  if (window.rank() != 1 || window.sizes[0] != size || window.strides[0] != 1 ||
      window.dilations[0] != 1 || minimum(low, high) != 0 || maximum(low, high) != size - 1)
    return std::nullopt;
  return scan(combiner, x, 1, /*exclusive=*/false, /*reversed=*/high != 0);
}

/// The ordinary forms have primitives of their own.
static Tensor combineWindows(Binary combiner, Tensor x, const SlidingAxes &axes) {
  const Window &window = axes.window;
  if (combiner == Binary::Add || combiner == Binary::Mul)
    if (std::optional<Tensor> totals = asScan(combiner, axes.enter(x), window))
      return *totals;
  bool isPool =
      isFloat(x.dtype()) && window.rank() <= 3 && window.dilations == IntVector(window.rank(), 1);
  if (isPool && (combiner == Binary::Add || combiner == Binary::Max))
    return pool(combiner, axes.enter(x), window);
  if (isPool && combiner == Binary::Min)
    return -pool(Binary::Max, -axes.enter(x), window);
  return reduceAway(combiner, axes.taps(x, x.builder().constant(identityOf(combiner, x.dtype()))),
                    -1);
}

Tensor reduceWindow(const ScalarFunction &combine, Tensor x, Tensor initial, const Window &window,
                    Ints inputDilations) {
  if (x.rank() == 0)
    return combine({initial, x})[0];
  std::optional<Binary> combiner = combine.asCombiner();
  Window inner = window;
  Shape low(x.rank(), 0), high = low;
  IntVector gaps(x.rank(), 0);
  for (int64_t axis : llvm::seq(x.rank())) {
    if (inputDilations[axis] < 1)
      return x.builder().fail("needs positive dilations");
    gaps[axis] = inputDilations[axis] - 1;
    if (possibly((inner.low[axis] < 0) | (inner.high[axis] < 0))) {
      low[axis] = std::exchange(inner.low[axis], 0);
      high[axis] = std::exchange(inner.high[axis], 0);
    }
  }
  x = pad(x, combiner ? x.builder().constant(identityOf(*combiner, x.dtype())) : initial, low, high,
          gaps);
  if (x.builder().failed())
    return x;
  SlidingAxes axes(x, inner);
  if (combiner)
    return startingFrom(initial, *combiner, axes.leave(combineWindows(*combiner, x, axes)));
  Tensor taps = axes.taps(x, initial);
  return axes.leave(reduceBy(combine, taps, initial, taps.rank() - 1)[0]);
}

Tensor selectAndScatter(const ScalarFunction &prefers, Binary combiner, Tensor x, Tensor source,
                        Tensor initial, const Window &window) {
  if (x.rank() == 0)
    return binary(combiner, initial, source);
  SlidingAxes axes(x, window);
  // The padding has no place, so it is never picked.
  Tensor places = reshape(x.builder().iota(DType::I64, x.size(), 0), x.shape());
  auto pick = [&](ArrayRef<Tensor> both) -> Tensors {
    Tensor isFirst = (both[3] < 0) | ((both[1] >= 0) & prefers({both[0], both[2]})[0]);
    return {select(isFirst, both[0], both[2]), select(isFirst, both[1], both[3])};
  };
  Tensor picked = axes.leave(reducePairwise({axes.taps(x, 0.0), axes.taps(places, -1)}, pick)[1]);
  source = conform(source, picked.shape());
  if (picked.shape() != source.shape())
    return x.builder().fail("needs a source of shape " + toString(picked.shape()) + ", not " +
                            toString(source.shape()));
  return reshape(scatter(broadcast(initial, x.size()), picked, source, 0, combiner), x.shape());
}

//===------------------------------------------------------------------------------------------===//
// Sorting
//===------------------------------------------------------------------------------------------===//

/// Batcher's bitonic network, in the form whose comparators all point one way, which sorts any
/// length: an element whose partner lies past the end stays. Each stage compares all elements with
/// partners at once. It moves only their positions, which also break ties.
Tensors sortBy(llvm::function_ref<Tensor(ArrayRef<Tensor>)> precedes, ArrayRef<Tensor> inputs,
               int64_t axis) {
  Builder &builder = inputs[0].builder();
  Dim size = inputs[0].dim(axis);
  Tensors rows(inputs);
  if (!conformAll(rows) || rows[0].size() == 0 || size == 1)
    return rows;

  rows = each(rows, [&](Tensor x) { return moveAxis(x, axis, -1); });
  // The clamp changes nothing, but shows that each row of a batch reads only its own elements.
  auto elementsAt = [&](Tensor row, Tensor position) {
    return takeAlongLast(row, clamp(position, 0, size - 1));
  };
  auto holdsAt = [&](Tensor first, Tensor second) {
    Tensors arguments;
    for (Tensor row : rows)
      for (Tensor position : {first, second})
        arguments.push_back(elementsAt(row, position));
    return precedes(arguments);
  };
  Tensor slot = builder.iota(DType::I64, size, 0);
  // Two sorted runs merge by one stage between mirrored places, then one for each smaller distance.
  auto exchange = [&](ArrayRef<Tensor> state) -> Tensors {
    Tensor own = state[0], run = state[1], distance = state[2];
    Tensor partner = slot ^ select(equal(distance, run), 2 * run - 1, distance);
    Tensor other = gather(own, select(partner < size, partner, slot), -1);
    Tensor earlier = minimum(own, other), later = maximum(own, other);
    Tensor isInverted = holdsAt(later, earlier) & ~holdsAt(earlier, later);
    Tensor isMerged = equal(distance, 1);
    return {select((slot < partner) ^ isInverted, earlier, later), select(isMerged, 2 * run, run),
            select(isMerged, 2 * run, distance / 2)};
  };
  Tensor order = builder.loop(
      {broadcast(slot, rows[0].shape()), slot.scalar(1), slot.scalar(1)},
      [&](ArrayRef<Tensor> state) { return state[1] < size; }, exchange)[0];
  return each(rows, [&](Tensor row) { return moveAxis(elementsAt(row, order), -1, axis); });
}

Tensor totalOrderKey(Tensor x) {
  if (!isFloat(x.dtype()))
    return x;
  Tensor bits = x.dtype() == DType::F64 ? bitcast(x, DType::I64) : bitcast(widened(x), DType::I32);
  int64_t magnitude = x.dtype() == DType::F64 ? INT64_MAX : INT32_MAX;
  return select(bits < 0, bits ^ x.builder().integer(bits.dtype(), magnitude), bits);
}

} // namespace ingot
