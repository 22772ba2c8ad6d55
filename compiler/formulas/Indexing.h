// Gathers and scatters by indices that span several axes.
//
// The dialect indexes one axis. So these make the indexed axes into one, and each index into a
// place along it. A row of `depth` indices names a slice along the first `depth` axes:
//
//   x: [4,5,6], indices: [7,2]    gatherNd gives [7,6], and scatterNd takes updates of [7,6]

#ifndef INGOT_COMPILER_FORMULAS_INDEXING_H
#define INGOT_COMPILER_FORMULAS_INDEXING_H

#include "dialect/SizeFinder.h"

namespace ingot {

/// What an index outside the tensor does: end the call with an error, or read zeros and write
/// nothing.
enum class BadIndices : uint8_t { Fail, Ignore };

/// `gather` with checked indices, where the first `batchRank` axes of `x` and `indices` go
/// together. A negative `batchRank` counts from the rank of `indices`.
Tensor gatherBatched(Tensor x, Tensor indices, int64_t axis, int64_t batchRank);
/// Adds `size` to the negative indices, which count from the end.
Tensor wrapNegatives(Tensor indices, Operand size);
/// `gather` with such indices, which it checks. It is a view where they are known and evenly
/// spaced.
Tensor gatherWrapped(Tensor x, Tensor indices, int64_t axis, SizeFinder &finder);

/// The first `batchRank` axes of `x` and `indices` go together, and a row indexes the next ones.
Tensor gatherNd(Tensor x, Tensor indices, BadIndices bad, int64_t batchRank = 0);
/// Without a combiner, the updates replace what is there.
Tensor scatterNd(Tensor x, Tensor indices, Tensor updates, std::optional<Binary> combiner,
                 BadIndices bad);

/// Each index stands for the element at its own position, but for its value along `axis`, as in
/// NumPy's `take_along_axis`. Along other axes, `indices` may be shorter than `x`. They are
/// checked, and negative ones count from the end.
Tensor gatherElements(Tensor x, Tensor indices, int64_t axis);
Tensor scatterElements(Tensor x, Tensor indices, Tensor updates, int64_t axis,
                       std::optional<Binary> combiner);

/// The coordinates of row-major places in a tensor of the `sizes`, with a row for each axis.
Tensor unravelIndex(Tensor indices, Tensor sizes);
/// A vector that is no permutation is an error at run time.
Tensor invertPermutation(Tensor permutation);

} // namespace ingot

#endif
