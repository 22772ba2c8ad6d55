// Builders for the ops that move elements.
//
// These ops must stay within their operands at every value of their sizes. Where that cannot be
// proved, the builder requires it of each call, and pads the operand so that the proof is easy.

#include "dialect/Tensor.h"

using llvm::ArrayRef;
using llvm::Twine;

namespace ingot {

/// `values`, or one `fallback` for each axis of `x` if there are none.
static IntVector orDefault(Ints values, Tensor x, int64_t fallback) {
  return values.empty() ? IntVector(x.rank(), fallback) : IntVector(values);
}

/// `values` with the entry for one axis of `x` replaced.
template <typename Vector>
static Vector withEntry(Vector values, Tensor x, int64_t axis, typename Vector::value_type entry) {
  if (int64_t position = x.axis(axis); position < std::ssize(values))
    values[position] = std::move(entry);
  return values;
}

/// Whether two sizes are different formulas that may have the same value.
static bool mayAgree(const Dim &lhs, const Dim &rhs) {
  return lhs != rhs && possibly(equal(lhs, rhs));
}

static std::string describeMismatch(const Dim &lhs, const Dim &rhs) {
  return "needs sizes that agree, but " + toString(lhs) + " is not " + toString(rhs);
}

Dim agreedSize(const Dim &lhs, const Dim &rhs) {
  // Cutting is a view, and padding is not.
  return lhs.isFixed() || (!rhs.isFixed() && !always(rhs <= lhs)) ? lhs : rhs;
}

Tensor conform(Tensor x, Dims shape) {
  if (x.rank() != std::ssize(shape) || x.shape() == shape)
    return x;
  Shape sizes(x.shape()), missing(shape.size(), 0), none = missing;
  for (auto [size, wanted, amount] : llvm::zip(sizes, shape, missing)) {
    if (!mayAgree(size, wanted))
      continue;
    x.builder().require(equal(size, wanted), describeMismatch(size, wanted));
    amount = maximum(wanted - size, 0);
    size = wanted;
  }
  return slice(pad(x, 0, none, missing), none, sizes);
}

Tensor reshape(Tensor x, Dims shape) {
  Builder &builder = x.builder();
  auto problem = [&] { return "cannot reshape " + toString(x.shape()) + " to " + toString(shape); };
  Shape sizes(shape);
  if (auto *open = llvm::find(sizes, -1); open != sizes.end()) {
    *open = 1;
    Dim rest = findShapeProblem(sizes) ? 0 : product(sizes);
    if (rest == 0 || never(equal(x.size() % rest, 0)))
      return builder.fail(problem());
    *open = product(x.shape()) / rest;
  }
  if (x.shape() == Dims(sizes))
    return x;
  for (Dim &size : sizes)
    size = builder.notNegative(size);
  if (Dim size = maximum(product(sizes), 0); mayAgree(x.size(), size)) {
    builder.require(equal(x.size(), size), problem());
    if (x.rank() != 1)
      x = builder.make<ReshapeOp>(x.dtype(), x.size(), x);
    x = conform(x, size);
  }
  return builder.make<ReshapeOp>(x.dtype(), sizes, x);
}

Tensor expandDims(Tensor x, int64_t axis) {
  int64_t position = axis < 0 ? axis + x.rank() + 1 : axis;
  if (position < 0 || position > x.rank())
    return x.builder().fail("cannot insert axis " + Twine(axis) + " into " + toString(x.shape()));
  Shape shape(x.shape());
  shape.insert(shape.begin() + position, 1);
  return reshape(x, shape);
}

IntVector sortedAxes(Tensor x, Ints axes) {
  IntVector sorted = llvm::map_to_vector<6>(axes, [&](int64_t axis) { return x.axis(axis); });
  llvm::sort(sorted);
  sorted.erase(llvm::unique(sorted), sorted.end());
  return x.builder().failed() ? IntVector() : sorted;
}

Tensor squeeze(Tensor x, Ints axes) {
  Shape shape(x.shape()), ones = shape;
  IntVector sorted = sortedAxes(x, axes);
  for (int64_t axis : llvm::reverse(sorted)) {
    x.builder().require(equal(shape[axis], 1),
                        "cannot remove axis " + Twine(axis) + " of " + toString(x.shape()));
    ones[axis] = 1;
    shape.erase(shape.begin() + axis);
  }
  return x.builder().failed() ? x.builder().wrap(mlir::Value()) : reshape(conform(x, ones), shape);
}

static bool mayBeOne(const Dim &size) { return possibly(equal(size, 1)); }

/// Of two sizes that are equal unless one of them is 1, the other.
static Dim eitherUnlessOne(const Dim &lhs, const Dim &rhs) {
  Dim larger = maximum(lhs, rhs);
  return always(lhs > 0) && always(rhs > 0) ? larger : minimum(larger, lhs * rhs);
}

std::optional<Shape> broadcastShapes(Dims lhs, Dims rhs) {
  if (lhs.size() < rhs.size())
    std::swap(lhs, rhs);
  Shape shape(lhs);
  for (auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(rhs))) {
    if (size == 1 || size == other || other == 1)
      size = size == 1 ? other : size;
    else if (mayBeOne(size))
      size = mayBeOne(other) ? eitherUnlessOne(size, other) : other;
    else if (!mayBeOne(other) && !mayAgree(size, other))
      return std::nullopt;
    else if (!mayBeOne(other))
      size = agreedSize(size, other);
  }
  return shape;
}

Tensor broadcast(Tensor x, Dims shape) {
  Builder &builder = x.builder();
  if (x.shape() == shape)
    return x;
  Shape sizes = llvm::map_to_vector<6>(shape, [&](Dim size) { return builder.notNegative(size); });
  for (int64_t axis = -1; -axis <= std::min(x.rank(), std::ssize(sizes)); --axis) {
    Dim size = x.dim(axis), wanted = sizes.end()[axis];
    if (size == 1 || size == wanted)
      continue;
    if (!mayBeOne(size) || wanted == 1) {
      x = conform(x, withEntry(Shape(x.shape()), x, axis, wanted));
      continue;
    }
    // Only a call knows whether the axis is repeated. A gather clamps, which does both.
    builder.require(equal(size, wanted) | equal(size, 1), describeMismatch(size, wanted));
    x = gather(x, builder.iota(DType::I64, wanted, 0), axis);
  }
  return x.shape() == Dims(sizes) ? x : builder.make<BroadcastOp>(x.dtype(), sizes, x);
}

Tensor transpose(Tensor x, Ints permutation) {
  return llvm::equal(permutation, llvm::seq(x.rank())) ? x : derive<TransposeOp>(x, x, permutation);
}

Tensor moveAxis(Tensor x, int64_t from, int64_t to) {
  from = x.axis(from);
  to = x.axis(to);
  if (from == to)
    return x;
  auto permutation = llvm::to_vector(llvm::seq(x.rank()));
  permutation.erase(permutation.begin() + from);
  permutation.insert(permutation.begin() + to, from);
  return transpose(x, permutation);
}

/// Pads an axis so that a slice is sure to lie within it, and moves the slice's `start` to match.
static Tensor makeRoom(Tensor x, int64_t axis, Dim &start, const Dim &count, int64_t step) {
  Dim size = x.dim(axis);
  auto [lowest, highest] = endsOfSlice(start, count, step);
  if (count == 0 || (always(lowest >= 0) && always(highest < size)))
    return x;
  x.builder().require((count <= 0) | ((lowest >= 0) & (highest < size)),
                      describeBadSlice(start, count, size));
  Dim before = maximum(-lowest, 0);
  start += before;
  return padAxis(x, 0, axis, before, maximum(highest + 1 - size, 0));
}

Tensor slice(Tensor x, Dims starts, Dims sizes, Ints steps) {
  Shape from(starts), counts(sizes);
  IntVector by = orDefault(steps, x, 1);
  for (auto [axis, count, start, step] : llvm::zip(llvm::seq(x.rank()), counts, from, by)) {
    count = x.builder().notNegative(count);
    // Where they do not matter, starts and steps take values that cannot overflow an offset.
    start = count == 0 ? 0 : start;
    step = count.highest() <= 1 ? 1 : step;
    if (x)
      x = makeRoom(x, axis, start, count, step);
  }
  if (Dims(counts) == x.shape() && from == Shape(x.rank(), 0) && by == IntVector(x.rank(), 1))
    return x;
  return x.builder().make<SliceOp>(x.dtype(), counts, x, from, Ints(by));
}

Tensor sliceAxis(Tensor x, int64_t axis, Dim start, Dim size, int64_t step) {
  return slice(x, withEntry(Shape(x.rank(), 0), x, axis, std::move(start)),
               withEntry(Shape(x.shape()), x, axis, std::move(size)),
               withEntry(IntVector(x.rank(), 1), x, axis, step));
}

Tensor reverse(Tensor x, Ints axes) {
  Shape starts(x.rank(), 0);
  IntVector steps(x.rank(), 1);
  for (int64_t axis : sortedAxes(x, axes)) {
    starts[axis] = x.dim(axis) - 1;
    steps[axis] = -1;
  }
  return slice(x, starts, x.shape(), steps);
}

Tensor pad(Tensor x, Operand value, Dims low, Dims high, Ints interior) {
  auto positive = [](Dims amounts) {
    return llvm::map_to_vector<6>(amounts, [](const Dim &amount) { return maximum(amount, 0); });
  };
  Shape before = positive(low), after = positive(high);
  IntVector between = orDefault(interior, x, 0);
  if (!llvm::all_equal({before, after, toShape(between), Shape(x.rank(), 0)}))
    x = derive<PadOp>(x, x, Operand::resolve(x, std::move(value)).second, before, after,
                      Ints(between));
  Shape starts(x.rank(), 0), sizes(x.shape());
  for (auto [start, size, front, back] : llvm::zip(starts, sizes, low, high)) {
    start = -minimum(front, 0);
    size += minimum(back, 0) - start;
  }
  return slice(x, starts, sizes);
}

Tensor padAxis(Tensor x, Operand value, int64_t axis, Dim low, Dim high) {
  Shape none(x.rank(), 0);
  return pad(x, std::move(value), withEntry(none, x, axis, std::move(low)),
             withEntry(none, x, axis, std::move(high)));
}

Tensor concat(ArrayRef<Tensor> inputs, int64_t axis) {
  Tensor first = inputs.front();
  axis = first.axis(axis);
  if (inputs.size() == 1)
    return first;
  Shape shape(first.shape());
  for (Tensor input : inputs)
    for (auto [size, other] : llvm::zip(shape, input.shape()))
      size = agreedSize(size, other);
  Tensors parts;
  for (Tensor input : inputs)
    parts.push_back(input.rank() == first.rank()
                        ? conform(input, withEntry(shape, input, axis, input.dim(axis)))
                        : input);
  return derive<ConcatOp>(first, mlir::ValueRange(valuesOf(parts)), axis);
}

Tensor dynamicSlice(Tensor x, ArrayRef<Tensor> starts, Dims sizes) {
  return x.builder().make<DynamicSliceOp>(x.dtype(), sizes, x, mlir::ValueRange(valuesOf(starts)));
}

Tensor updateSlice(Tensor x, Tensor update, ArrayRef<Tensor> starts) {
  return derive<UpdateSliceOp>(x, x, update, mlir::ValueRange(valuesOf(starts)));
}

Tensor gather(Tensor x, Tensor indices, int64_t axis) {
  return derive<GatherOp>(x, x, indices, x.axis(axis));
}

Tensor scatter(Tensor x, Tensor indices, Tensor updates, int64_t axis,
               std::optional<Binary> combiner) {
  BinaryAttr how = combiner ? BinaryAttr::get(x.builder().getContext(), *combiner) : nullptr;
  axis = x.axis(axis);
  if (x.rank() > 0) {
    Shape picked(x.shape());
    picked.insert(picked.erase(picked.begin() + axis), indices.shape().begin(),
                  indices.shape().end());
    updates = conform(updates, picked);
  }
  return derive<ScatterOp>(x, x, indices, updates, axis, how);
}

} // namespace ingot
