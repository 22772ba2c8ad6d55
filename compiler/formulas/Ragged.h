// Ragged tensors: rows of different lengths, kept as all their values and where the rows start.
//
//   [[1,2],[],[3]]    values = [1,2,3], splits = [0,2,2,3], or the row ids [0,0,2]
//
// Each further ragged axis is one more partition, of the rows of the next.

#ifndef INGOT_COMPILER_FORMULAS_RAGGED_H
#define INGOT_COMPILER_FORMULAS_RAGGED_H

#include "compiler/formulas/Sparse.h"

namespace ingot {

/// Divides items among rows, in order. Both tensors are `i64`.
struct RowPartition {
  /// A call fails unless the splits ascend from zero to at most `items`.
  static RowPartition ofSplits(Tensor splits, const Dim &items);
  /// The lengths must not be negative, and add up to at most `items`.
  static RowPartition ofLengths(Tensor lengths, const Dim &items);
  /// A call fails unless the ids ascend, and are below `rows`.
  static RowPartition ofRowIds(Tensor ids, const Dim &rows);

  Dim rows() const { return maximum(splits.size() - 1, 0); }
  Tensor lengths() const;
  /// The greatest length, or zero.
  Tensor width() const;
  /// Each item's place in its row.
  Tensor columns() const;

  Tensor splits;
  /// For an item past the last split, the number of rows.
  Tensor rowIds;
};

struct RaggedTensor {
  /// The outermost first.
  llvm::SmallVector<RowPartition, 2> partitions;
  Tensor values;
};

/// `sizes` has a size for the rows, and one for each partition. Longer rows are cut, and shorter
/// ones padded with `filler`, which broadcasts to one item.
Tensor raggedToDense(const RaggedTensor &x, Dims sizes, Tensor filler);
SparseTensor raggedToSparse(const RaggedTensor &x);
/// A row of `range(start, limit, delta)` for each element of three vectors.
RaggedTensor raggedRange(Tensor starts, Tensor limits, Tensor deltas);
/// The rows at `indices`, each of whose axes after the first becomes a partition.
RaggedTensor gatherRagged(const RaggedTensor &x, Tensor indices);

} // namespace ingot

#endif
