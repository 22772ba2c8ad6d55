#include "compiler/formulas/Indexing.h"

#include "compiler/formulas/Common.h"

using llvm::Twine;

namespace ingot {

static Tensor gatherInBatches(Tensor x, Tensor indices, int64_t axis, int64_t batchRank) {
  Builder &builder = x.builder();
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

Tensor gatherBatched(Tensor x, Tensor indices, int64_t axis, int64_t batchRank) {
  return gatherInBatches(x, checkedIndices(indices, x.dim(axis)), axis,
                         batchRank < 0 ? batchRank + indices.rank() : batchRank);
}

Tensor wrapNegatives(Tensor indices, Operand size) {
  return select(indices < 0, indices + std::move(size), indices);
}

/// As `i64`, after a check at run time that they lie in `[-size, size)`.
static Tensor wrappedIndices(Tensor indices, const Dim &size) {
  indices = toIndices(indices);
  indices.builder().check((indices >= -size) & (indices < size),
                          "has an index outside an axis of size " + toString(size));
  return wrapNegatives(indices, size);
}

Tensor gatherWrapped(Tensor x, Tensor indices, int64_t axis, SizeFinder &finder) {
  axis = x.axis(axis);
  Dim size = x.dim(axis);
  Shape known = finder.find(toIndices(indices).value()).value_or(Shape());
  for (Dim &index : known) {
    if (!require(x.builder(), (index >= -size) & (index < size),
                 "has the index " + toString(index) + " for an axis of size " + toString(size)))
      return x;
    index += (index < 0).indicator() * size;
  }
  if (known.empty() || (known.size() > 1 && !(areFixed(known) && size.isFixed())))
    return gather(x, wrappedIndices(indices, size), axis);
  Tensor picked =
      known.size() == 1 ? sliceAxis(x, axis, known[0], 1) : take(x, valuesOf(known), axis);
  return reshape(picked, joined({x.shape().take_front(axis), indices.shape(),
                                 x.shape().drop_front(axis + 1)}));
}

/// `x` with the axes that the rows of `indices` refer to as one, and the indices into that axis.
/// Bad indices that are ignored become -1.
static std::pair<Tensor, Tensor> linearize(Tensor x, Tensor indices, BadIndices bad,
                                           int64_t batchRank = 0) {
  Builder &builder = x.builder();
  indices = toIndices(indices);
  int64_t depth = indices.fixedDim(-1);
  if (!require(builder, batchRank >= 0 && batchRank <= x.rank() - depth,
               "cannot index " + toString(x.shape()) + " by rows of " + Twine(depth) + " indices"))
    return {x, indices};
  Dims indexed = x.shape().slice(batchRank, depth);
  Tensor isInside = (indices >= 0) & (indices < builder.sizes(DType::I64, indexed));
  Tensor strides = builder.sizes(DType::I64, rowMajorStrides(indexed));
  Tensor linear = reduceAway(Binary::Add, indices * strides, -1);
  if (bad == BadIndices::Ignore)
    linear = select(reduceAway(Binary::And, isInside, -1), linear, -1);
  else
    builder.check(isInside, "has an index outside " + toString(indexed));
  return {reshape(x, joined({x.shape().take_front(batchRank), product(indexed),
                             x.shape().drop_front(batchRank + depth)})),
          linear};
}

Tensor gatherNd(Tensor x, Tensor indices, BadIndices bad, int64_t batchRank) {
  auto [rows, sources] = linearize(x, indices, bad, batchRank);
  Tensor picked = gatherInBatches(rows, sources, batchRank, batchRank);
  if (bad == BadIndices::Fail || x.builder().failed())
    return picked;
  return select(
      reshape(sources >= 0, joined({sources.shape(), Shape(rows.rank() - 1 - batchRank, 1)})),
      picked, 0);
}

Tensor scatterNd(Tensor x, Tensor indices, Tensor updates, std::optional<Binary> combiner,
                 BadIndices bad) {
  auto [rows, targets] = linearize(x, indices, bad);
  if (combiner == Binary::Add && x.dtype() == DType::Bool)
    combiner = Binary::Or;
  return reshape(scatter(rows, targets, updates, 0, combiner), x.shape());
}

/// Drops the last axes as far as the indices only repeat along the whole of them. Graph networks
/// index so, and can then move whole slices instead of single elements.
static Tensor withoutRepeats(Tensor indices, Dims whole, int64_t axis) {
  auto op = indices.value().getDefiningOp<BroadcastOp>();
  if (!op)
    return indices;
  int64_t kept = indices.rank();
  Shape source = joined({Shape(kept - rankOf(op.getInput()), 1), shapeOf(op.getInput())});
  while (kept > axis + 1 && source[kept - 1] == 1 && indices.dim(kept - 1) == whole[kept - 1])
    --kept;
  return broadcast(reshape(indices.builder().wrap(op.getInput()), Dims(source).take_front(kept)),
                   indices.shape().take_front(kept));
}

namespace {
/// The arguments of `gatherByRow`. The rows are the first axes, as far as the indices have them
/// too.
struct ElementPlaces {
  Tensor slices;
  Dim count;
  Shape rows;
  Tensor places;
};
} // namespace

static ElementPlaces locateElements(Tensor x, Tensor indices, int64_t axis) {
  Condition fits = indices.rank() == x.rank();
  for (auto [other, size, whole] : llvm::zip(llvm::seq(x.rank()), indices.shape(), x.shape()))
    fits = other == axis ? fits : fits & (size <= whole);
  if (!require(x.builder(), fits,
               "cannot index " + toString(x.shape()) + " by " + toString(indices.shape())))
    return {x, 1, {}, indices};
  indices = wrappedIndices(withoutRepeats(indices, x.shape(), axis), x.dim(axis));
  if (x.builder().failed())
    return {x, 1, {}, indices};
  Dims indexed = x.shape().take_front(indices.rank());
  int64_t shared = 0;
  while (shared < axis && indices.dim(shared) == indexed[shared])
    ++shared;
  Shape strides = rowMajorStrides(indexed);
  Tensor places = indices * strides[axis];
  for (int64_t other : llvm::seq(shared, indices.rank()))
    if (other != axis)
      places = places + positionsAlong(indices, other) * strides[other];
  return {reshape(x, joined({product(indexed), x.shape().drop_front(indexed.size())})),
          product(indexed.drop_front(shared)),
          joined({indexed.take_front(shared), Shape(indices.rank() - shared, 1)}), places};
}

Tensor gatherElements(Tensor x, Tensor indices, int64_t axis) {
  auto [slices, count, rows, places] = locateElements(x, indices, x.axis(axis));
  return gatherByRow(slices, count, rows, places);
}

Tensor scatterElements(Tensor x, Tensor indices, Tensor updates, int64_t axis,
                       std::optional<Binary> combiner) {
  auto [slices, count, rows, places] = locateElements(x, indices, x.axis(axis));
  return reshape(scatterByRow(slices, count, rows, places, updates, combiner), x.shape());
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
