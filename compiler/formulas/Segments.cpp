#include "compiler/formulas/Segments.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"

namespace ingot {

Tensor combineSegments(Binary combiner, Tensor initial, Tensor data, Tensor ids, Dim count) {
  ids = toIndices(ids);
  data.builder().check(ids < count, "has a segment id outside [0, " + toString(count) + ")");
  Shape shape = joined({count, data.shape().drop_front(std::min(ids.rank(), data.rank()))});
  return scatter(broadcast(initial, shape), ids, data, 0, combiner);
}

Dim countSortedSegments(Tensor ids) {
  ids = toIndices(ids);
  ids.builder().check(padAxis(ids, 0, 0, 1, -1) <= ids,
                      "needs segment ids that ascend from zero or more");
  return unlimitedSize(maximum(reduceAll(Binary::Max, ids), -1) + 1, ids.size());
}

Tensor segmentSizes(Tensor ids, Dim count) {
  Tensor ones = ids.builder().full(DType::I64, ids.shape(), 1);
  return combineSegments(Binary::Add, ones.scalar(0), ones, ids, count);
}

Tensor bincount(Tensor values, Tensor weights, Dim size, BincountOptions options) {
  Builder &builder = values.builder();
  values = toIndices(values);
  builder.check(values >= 0, "cannot count negative values");
  if (weights.size() == 0 || options.isBinary)
    weights = broadcast(weights.scalar(1), values.shape());
  weights = reshape(weights, values.shape());
  Binary combiner = options.isBinary ? Binary::Max : Binary::Add;
  if (!options.isByRow)
    return scatter(builder.full(weights.dtype(), size, 0), flattened(values), flattened(weights), 0,
                   combiner);
  Dim rows = values.dim(0);
  Tensor zeros = flattened(builder.full(weights.dtype(), {rows, size}, 0));
  return reshape(scatterByRow(zeros, size, {rows, 1}, values, weights, combiner), {rows, size});
}

Tensor bincountByRowIds(Tensor values, Tensor rowIds, const Dim &rows, Tensor weights,
                        const Dim &size, bool isBinary) {
  values = toIndices(values);
  Tensor bins = select(values < size, checkedIndices(rowIds, rows) * size + values, rows * size);
  return reshape(
      bincount(select(values < 0, values, bins), weights, rows * size, {.isBinary = isBinary}),
      {rows, size});
}

Tensor histogram(Tensor x, Tensor low, Tensor high, Dim bins, DType dtype) {
  Builder &builder = x.builder();
  require(builder, bins > 0, "needs a positive number of bins");
  builder.check(low < high, "has an empty range");
  builder.check(~isNan(x), "has a value that is NaN");
  Tensor width = (cast(high, DType::F64) - cast(low, DType::F64)) / bins;
  Tensor offset = isFloat(x.dtype()) ? cast(maximum(x, low) - low, DType::F64)
                                     : cast(maximum(x, low), DType::F64) - cast(low, DType::F64);
  Tensor empty = builder.full(dtype, bins, 0);
  return scatter(empty, cast(minimum(offset / width, bins - 1), DType::I64),
                 broadcast(empty.scalar(1), x.shape()), 0, Binary::Add);
}

} // namespace ingot
