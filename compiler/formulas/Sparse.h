// Sparse tensors, as lists of coordinates (COO).
//
//   0 7 0
//   0 0 0    indices = [[0,1],[2,0]], values = [7,8], shape = [3,3]
//   8 0 0
//
// The shape is a tensor and not a `Shape`: it may be far too large for a dense tensor, as that of
// hashed ids is.

#ifndef INGOT_COMPILER_FORMULAS_SPARSE_H
#define INGOT_COMPILER_FORMULAS_SPARSE_H

#include "dialect/Tensor.h"

namespace ingot {

struct SparseTensor {
  /// `[count, rank]` as `i64`, `[count]`, and `[rank]` as `i64`.
  Tensor indices, values, shape;
};

/// The same entries in row-major order.
SparseTensor reorder(const SparseTensor &x);
/// One size may be -1, for whatever is left. The values stay as they are, and may be left out.
SparseTensor reshapeSparse(const SparseTensor &x, Tensor shape);
/// The entries within `sizes` of `starts`.
SparseTensor sliceSparse(const SparseTensor &x, Tensor starts, Tensor sizes);
SparseTensor concatSparse(llvm::ArrayRef<SparseTensor> parts, int64_t axis);
/// Where two entries meet, a sum of less magnitude than `threshold` is left out.
SparseTensor addSparse(const SparseTensor &a, const SparseTensor &b, Tensor threshold);

struct FilledRows {
  /// Ordered by row.
  Tensor indices, values;
  /// For each row, whether it had no entry.
  Tensor wasEmpty;
  /// Where each of the given entries has gone, as `i64`.
  Tensor places;
};
/// Gives each of `rows` rows that has no entry the scalar `filler`, as its first element.
FilledRows fillEmptyRows(Tensor indices, Tensor values, const Dim &rows, Tensor filler);

/// The element of `dense` at each entry, where `dense` broadcasts to the shape of `x`.
Tensor denseAt(const SparseTensor &x, Tensor dense);
/// The softmax of the entries along the last axis, in row-major order.
Tensor softmaxOfEntries(const SparseTensor &x);
/// A dense tensor of `shape`, which is 1 along the reduced `axes`. Only entries take part, and
/// where there are none the result is zero.
Tensor reduceEntries(Binary combiner, const SparseTensor &x, Ints axes, Dims shape);

} // namespace ingot

#endif
