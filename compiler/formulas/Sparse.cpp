#include "compiler/formulas/Sparse.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Indexing.h"
#include "compiler/formulas/Searches.h"
#include "compiler/formulas/Segments.h"
#include "compiler/formulas/Sets.h"

namespace ingot {

static SparseTensor entriesAt(const SparseTensor &x, Tensor places) {
  return {gather(x.indices, places, 0), gather(x.values, places, 0), x.shape};
}

/// Whether each row of a matrix equals the one before it.
static Tensor repeatsRow(Tensor rows) {
  Tensor index = rows.builder().iota(DType::I64, rows.dim(0), 0);
  return (index > 0) & reduceAway(Binary::And, equal(rows, padAxis(rows, 0, 0, 1, -1)), 1);
}

SparseTensor reorder(const SparseTensor &x) { return entriesAt(x, sortedOrder(x.indices)); }

SparseTensor reshapeSparse(const SparseTensor &x, Tensor shape) {
  x.indices.builder().check((x.indices >= 0) & (x.indices < x.shape),
                            "has an index outside its shape");
  shape = completeShape(shape, reduceAll(Binary::Mul, x.shape));
  auto stridesOf = [](Tensor sizes) {
    return scan(Binary::Mul, sizes, 0, /*exclusive=*/true, /*reversed=*/true);
  };
  return {sum(x.indices * stridesOf(x.shape), 1) / stridesOf(shape) % shape, x.values, shape};
}

SparseTensor sliceSparse(const SparseTensor &x, Tensor starts, Tensor sizes) {
  ensure((starts >= 0) & (sizes >= 0), "needs a start and a size that are not negative");
  SparseTensor moved = {x.indices - starts, x.values, clamp(x.shape - starts, 0, sizes)};
  Tensor isInside = (moved.indices >= 0) & (moved.indices < sizes);
  return entriesAt(moved, placesOf(reduceAway(Binary::And, isInside, 1)));
}

SparseTensor concatSparse(llvm::ArrayRef<SparseTensor> parts, int64_t axis) {
  Tensor first = parts.front().shape, offset = first.filled(0);
  Tensor isJoined = equal(positionsAlong(first, 0), Dim(axis));
  Tensors indices, values;
  for (const SparseTensor &part : parts) {
    ensure(isJoined | equal(part.shape, first), "needs shapes that agree on the other axes");
    indices.push_back(part.indices + offset);
    values.push_back(part.values);
    offset = offset + select(isJoined, part.shape, 0);
  }
  return reorder({concat(indices, 0), concat(values, 0), select(isJoined, offset, first)});
}

SparseTensor addSparse(const SparseTensor &a, const SparseTensor &b, Tensor threshold) {
  ensure(equal(a.shape, b.shape), "needs operands of one shape");
  SparseTensor both =
      reorder({concat({a.indices, b.indices}, 0), concat({a.values, b.values}, 0), a.shape});
  auto next = [](Tensor x) { return sliceAxis(padAxis(x, 0, 0, 0, 1), 0, 1, x.dim(0)); };
  Tensor isSecond = repeatsRow(both.indices), isFirst = next(isSecond);
  both.values = both.values + select(isFirst, next(both.values), 0);
  return entriesAt(both, placesOf(~isSecond & (~isFirst | (abs(both.values) >= threshold))));
}

FilledRows fillEmptyRows(Tensor indices, Tensor values, const Dim &rows, Tensor filler) {
  Tensor wasEmpty = equal(segmentSizes(checkedIndices(sliceAt(indices, 1, 0), rows), rows), 0);
  Tensor added = expandDims(placesOf(wasEmpty), 1);
  Tensor allIndices = concat({indices, padAxis(added, 0, 1, 0, indices.dim(1) - 1)}, 0);
  Tensor allValues = concat({values, broadcast(filler, added.dim(0))}, 0);
  Tensor order = sortedOrder(sliceAt(allIndices, 1, 0));
  Tensor places = scatter(indices.builder().full(DType::I64, values.size(), 0), order,
                          positionsAlong(order, 0), 0, std::nullopt);
  return {gather(allIndices, order, 0), gather(allValues, order, 0), wasEmpty, places};
}

Tensor denseAt(const SparseTensor &x, Tensor dense) {
  Dim added = x.shape.size() - dense.rank();
  if (!require(dense.builder(), added >= 0, "has more dense axes than sparse ones"))
    return dense;
  Tensor sizes = dense.builder().sizes(DType::I64, dense.shape()), isRepeated = equal(sizes, 1);
  ensure(isRepeated | equal(sizes, sliceAxis(x.shape, 0, added, dense.rank())),
         "cannot broadcast " + toString(dense.shape()) + " to its sparse operand");
  return gatherNd(dense, select(isRepeated, 0, sliceAxis(x.indices, 1, added, dense.rank())),
                  BadIndices::Fail);
}

Tensor softmaxOfEntries(const SparseTensor &x) {
  SparseTensor sorted = reorder(x);
  Tensor startsRow = ~repeatsRow(sliceAxis(sorted.indices, 1, 0, sorted.indices.dim(1) - 1));
  Tensor row = scan(Binary::Add, cast(startsRow, DType::I64), 0) - 1;
  auto overRow = [&](Binary combiner, Tensor terms, double initial) {
    return gather(scatter(terms.filled(initial), row, terms, 0, combiner), row, 0);
  };
  Tensor logits = widened(sorted.values);
  Tensor powers = exp(logits - stopGradient(overRow(Binary::Max, logits, -INFINITY)));
  return cast(powers / overRow(Binary::Add, powers, 0), x.values.dtype());
}

Tensor reduceEntries(Binary combiner, const SparseTensor &x, Ints axes, Dims shape) {
  Builder &builder = x.values.builder();
  IntVector isKept(shape.size(), 1);
  for (int64_t axis : axes)
    isKept[axis] = 0;
  Tensor targets = x.indices * builder.integers(DType::I64, isKept);
  auto combine = [&](Binary how, Tensor terms) {
    Tensor initial = builder.constant(identityOf(how, terms.dtype()));
    return scatterNd(broadcast(initial, shape), targets, terms, how, BadIndices::Fail);
  };
  Tensor result = combine(combiner, x.values);
  if (combiner == Binary::Add)
    return result;
  return select(combine(Binary::Or, builder.full(DType::Bool, x.values.shape(), 1)), result, 0);
}

} // namespace ingot
