// Reductions of the rows that share an id, and counts. Each is one scatter.
//
//   data = [1,2,3,4], ids = [2,0,2,-1], count = 3    the sums are [2,0,4], and the sizes [1,0,2]

#ifndef INGOT_COMPILER_FORMULAS_SEGMENTS_H
#define INGOT_COMPILER_FORMULAS_SEGMENTS_H

#include "dialect/Tensor.h"

namespace ingot {

/// Combines the rows of `data` that have the same id, in any order, starting from the scalar
/// `initial`. A negative id drops its row, and one from `count` up is an error at run time.
Tensor combineSegments(Binary combiner, Tensor initial, Tensor data, Tensor ids, Dim count);
/// One more than the last of a vector of ids, which must ascend.
Dim countSortedSegments(Tensor ids);
/// How many rows each segment has, as `i64`.
Tensor segmentSizes(Tensor ids, Dim count);

struct BincountOptions {
  /// Whether each row of a matrix has bins of its own.
  bool isByRow = false;
  /// Whether a bin only says if its value occurs.
  bool isBinary = false;
};
/// Adds up the weights of each value below `size`. If `weights` is empty, each is one.
Tensor bincount(Tensor values, Tensor weights, Dim size, BincountOptions options);
/// The same as `[rows, size]`, for a vector of values of which each has the row in `rowIds`.
Tensor bincountByRowIds(Tensor values, Tensor rowIds, const Dim &rows, Tensor weights,
                        const Dim &size, bool isBinary);
/// Counts a vector in bins of one width. A value outside the range counts for the bin at that end.
Tensor histogram(Tensor x, Tensor low, Tensor high, Dim bins, DType dtype);

} // namespace ingot

#endif
