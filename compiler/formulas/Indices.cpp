#include "compiler/formulas/Indices.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Slicing.h"

using llvm::StringRef;

namespace ingot {

Tensor lineAt(Tensor x, int64_t axis, Tensor position) {
  return gather(x, flattened(position), axis);
}

/// Whether `indices` is 0, 0, 1, 1, ..., with each of `size` numbers equally often.
static bool repeatsEach(Ints indices, int64_t size) {
  int64_t count = std::ssize(indices);
  return size > 0 && count % size == 0 && llvm::all_of(llvm::seq(count), [&](int64_t position) {
           return indices[position] == position / (count / size);
         });
}

Tensor take(Tensor x, Ints indices, int64_t axis) {
  axis = x.axis(axis);
  int64_t count = std::ssize(indices), step = count > 1 ? indices[1] - indices[0] : 1;
  if (x.builder().failed() || count == 0)
    return sliceAxis(x, axis, 0, 0);
  auto isStepped = [&](int64_t i) { return indices[i] == indices[0] + i * step; };
  if (step != 0 && llvm::all_of(llvm::seq(count), isStepped))
    return sliceAxis(x, axis, indices[0], count, step);
  if (!x.dim(axis).isFixed() || !repeatsEach(indices, x.dim(axis).value()))
    return gather(x, x.builder().integers(DType::I64, indices), axis);
  return repeatEach(x, axis, count / x.dim(axis));
}

Tensor takeEvenly(Tensor x, int64_t axis, const Dim &start, const Dim &count, const Dim &step) {
  if (step.isFixed())
    return sliceAxis(x, axis, start, count, step.value());
  return gather(x, x.builder().iota(DType::I64, count, 0) * step + start, axis);
}

/// The place of each row's first slice.
static Tensor startsOfRows(Builder &builder, const Dim &count, Dims rows) {
  return reshape(builder.iota(DType::I64, product(rows), 0), rows) * count;
}

Tensor gatherByRow(Tensor slices, Dim count, Dims rows, Tensor indices) {
  Tensor starts = startsOfRows(slices.builder(), count, rows);
  indices = toIndices(indices);
  // It changes no valid index, but proves that the rows of a `?` batch stay apart.
  if (!product(rows).isBounded())
    indices = minimum(maximum(indices, 0), count - 1);
  return gather(slices, starts + indices, 0);
}

Tensor scatterByRow(Tensor slices, const Dim &count, Dims rows, Tensor indices, Tensor updates,
                    std::optional<Binary> combiner) {
  Tensor starts = startsOfRows(slices.builder(), count, rows);
  indices = toIndices(indices);
  Tensor targets = select((indices >= 0) & (indices < count), starts + indices, -1);
  return scatter(slices, targets, updates, 0, combiner);
}

Tensor takeAlongLast(Tensor x, Tensor indices) {
  if (x.builder().failed())
    return indices;
  return gatherByRow(flattened(x), x.dim(-1), joined({x.shape().drop_back(), 1}), indices);
}

Tensor conformLeading(Tensor x, Dims leading) {
  if (x.rank() < std::ssize(leading))
    return x;
  return conform(x, joined({leading, x.shape().drop_front(leading.size())}));
}

Tensor toIndices(Tensor indices) {
  if (!isInteger(indices.dtype()))
    return indices.builder().fail("needs integer indices, not " + nameOf(indices.dtype()));
  return cast(indices, DType::I64);
}

Tensor checkedIndices(Tensor indices, Dim limit, StringRef what) {
  indices = toIndices(indices);
  indices.builder().check((indices >= 0) & (indices < limit),
                          "has " + what + " outside [0, " + toString(limit) + ")");
  return indices;
}

} // namespace ingot
