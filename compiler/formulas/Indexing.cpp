#include "compiler/formulas/Indexing.h"

#include "compiler/formulas/Common.h"

using llvm::Twine;

namespace ingot {

Tensor gatherBatched(Tensor x, Tensor indices, int64_t axis, int64_t batchRank) {
  Builder &builder = x.builder();
  indices = checkedIndices(indices, x.dim(axis));
  batchRank += batchRank < 0 ? indices.rank() : 0;
  axis = x.axis(axis);
  if (batchRank == 0)
    return gather(x, indices, axis);
  bool hasBatch = batchRank > 0 && batchRank <= std::min(axis, indices.rank());
  if (hasBatch)
    indices = conformLeading(indices, x.shape().take_front(batchRank));
  if (!require(builder,
               hasBatch && x.shape().take_front(batchRank) == indices.shape().take_front(batchRank),
               "cannot pair the first " + Twine(batchRank) + " axes of " + toString(x.shape()) +
                   " and " + toString(indices.shape())))
    return x;
  Dims before = x.shape().take_front(axis), after = x.shape().drop_front(axis + 1);
  Dims picks = indices.shape().drop_front(batchRank);
  Dim batch = product(before.take_front(batchRank)), outer = product(before.drop_front(batchRank));
  Tensor slices = reshape(x, {batch * outer * x.dim(axis), product(after)});
  Tensor picked = gatherByRow(slices, x.dim(axis), {batch, outer, 1},
                              reshape(indices, {batch, 1, product(picks)}));
  return reshape(picked, joined({before, picks, after}));
}

/// `x` with the axes that the rows of `indices` refer to as one, and the indices into that axis.
/// Bad indices that are ignored become -1.
static std::pair<Tensor, Tensor> linearize(Tensor x, Tensor indices, BadIndices bad) {
  Builder &builder = x.builder();
  indices = toIndices(indices);
  int64_t depth = indices.fixedDim(-1);
  if (!require(builder, depth <= x.rank(),
               "cannot index " + toString(x.shape()) + " by rows of " + Twine(depth) + " indices"))
    return {x, indices};
  Dims indexed = x.shape().take_front(depth);
  Tensor isInside = (indices >= 0) & (indices < builder.sizes(DType::I64, indexed));
  Tensor strides = builder.sizes(DType::I64, rowMajorStrides(indexed));
  Tensor linear = reduceAway(Binary::Add, indices * strides, -1);
  if (bad == BadIndices::Ignore)
    linear = select(reduceAway(Binary::And, isInside, -1), linear, -1);
  else
    builder.check(isInside, "has an index outside " + toString(indexed));
  return {reshape(x, joined({product(indexed), x.shape().drop_front(depth)})), linear};
}

Tensor gatherNd(Tensor x, Tensor indices, BadIndices bad) {
  auto [rows, sources] = linearize(x, indices, bad);
  Tensor picked = gather(rows, sources, 0);
  if (bad == BadIndices::Fail || x.builder().failed())
    return picked;
  return select(reshape(sources >= 0, joined({sources.shape(), Shape(rows.rank() - 1, 1)})), picked,
                0);
}

Tensor scatterNd(Tensor x, Tensor indices, Tensor updates, std::optional<Binary> combiner,
                 BadIndices bad) {
  auto [rows, targets] = linearize(x, indices, bad);
  if (combiner == Binary::Add && x.dtype() == DType::Bool)
    combiner = Binary::Or;
  return reshape(scatter(rows, targets, updates, 0, combiner), x.shape());
}

Tensor unravelIndex(Tensor indices, Tensor sizes) {
  Builder &builder = indices.builder();
  builder.check(sizes > 0, "needs a shape of positive sizes");
  builder.check((indices >= 0) & (indices < reduceAll(Binary::Mul, sizes)),
                "has an index outside its shape");
  if (indices.rank() > 0)
    sizes = expandDims(sizes, 1);
  return indices / scan(Binary::Mul, sizes, 0, /*exclusive=*/true, /*reversed=*/true) % sizes;
}

Tensor invertPermutation(Tensor permutation) {
  Builder &builder = permutation.builder();
  Tensor order = builder.iota(permutation.dtype(), permutation.size(), 0);
  Tensor inverse = scatter(permutation.filled(-1), toIndices(permutation), order, 0, std::nullopt);
  builder.check(inverse >= 0, "needs a permutation");
  return inverse;
}

} // namespace ingot
