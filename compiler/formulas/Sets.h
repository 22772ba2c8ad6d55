// Results whose sizes depend on values: masks, distinct elements and partitions.
//
// Each is a compaction: a prefix sum numbers the elements that stay, and a scatter collects their
// places. Where the values are known at compile time, the search runs in the compiler instead. The
// sizes are then numbers, and all that is left for run time is a `take` of the rows that it found.

#ifndef INGOT_COMPILER_FORMULAS_SETS_H
#define INGOT_COMPILER_FORMULAS_SETS_H

#include "dialect/Tensor.h"

namespace ingot {

/// The `i64` places at which a vector of booleans is true, in ascending order.
Tensor placesOf(Tensor flags);
/// The `i64` coordinates of the elements that are not zero, as `[count, rank]` in row-major order.
Tensor nonzero(Tensor condition);
/// The slices along an axis for which a vector of booleans is true.
Tensor compress(Tensor x, Tensor flags, int64_t axis);

/// Some of a tensor's slices along an axis, and their `i64` places.
struct Subset {
  Tensor values, places;
};
/// The elements of a vector that are not among `others`.
Subset difference(Tensor values, Tensor others);

/// For `{7, 5, 7}`: values `{7, 5}` at places `{0, 1}`, inverse `{0, 1, 0}` and counts `{2, 1}`.
struct UniqueSlices : Subset {
  Tensor inverse, counts;
};
/// The distinct slices along an axis, in the order in which they first occur. No NaN equals
/// another.
UniqueSlices findUnique(Tensor x, int64_t axis);
/// The same slices in ascending order.
UniqueSlices sortedUnique(Tensor x, int64_t axis);

/// Deals slices of `data` out to `count` tensors. `ids` has the shape of the first axes of `data`,
/// and names the tensor for each slice.
Tensors partitionRows(Tensor data, Tensor ids, int64_t count);
/// The inverse of a partition, for at least one part: `targets` has the row that each slice goes
/// to. Of two slices for a row the later wins, and a row that gets none is zero.
Tensor stitchRows(llvm::ArrayRef<Tensor> parts, llvm::ArrayRef<Tensor> targets);

} // namespace ingot

#endif
