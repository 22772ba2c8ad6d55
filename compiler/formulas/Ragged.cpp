#include "compiler/formulas/Ragged.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Segments.h"

namespace ingot {

static Tensor splitsOf(Tensor lengths) {
  return padAxis(scan(Binary::Add, lengths, 0), 0, 0, 1, 0);
}

static RowPartition withRowIds(Tensor splits, const Dim &items) {
  Tensor ends = sliceAxis(splits, 0, 1, splits.size() - 1);
  Tensor ended =
      scatter(splits.builder().full(DType::I64, items, 0), ends, ends.filled(1), 0, Binary::Add);
  return {splits, scan(Binary::Add, ended, 0)};
}

RowPartition RowPartition::ofSplits(Tensor splits, const Dim &items) {
  Builder &builder = splits.builder();
  splits = toIndices(splits);
  builder.require(splits.size() > 0, "needs at least one row split");
  Tensor most = select(positionsAlong(splits, 0) > 0, splits.scalar(items), 0);
  builder.check((padAxis(splits, 0, 0, 1, -1) <= splits) & (splits <= most),
                "needs row splits that ascend from 0 to at most " + toString(items));
  return withRowIds(splits, items);
}

RowPartition RowPartition::ofLengths(Tensor lengths, const Dim &items) {
  return withRowIds(splitsOf(lengths), items);
}

RowPartition RowPartition::ofRowIds(Tensor ids, const Dim &rows) {
  ids = toIndices(ids);
  ids.builder().check(padAxis(ids, 0, 0, 1, -1) <= ids, "needs row ids that ascend from 0 or more");
  return {splitsOf(segmentSizes(ids, rows)), ids};
}

Tensor RowPartition::lengths() const {
  return sliceAxis(splits, 0, 1, rows()) - sliceAxis(splits, 0, 0, rows());
}

Tensor RowPartition::width() const {
  // The upper limit changes nothing, but gives a size that is made from this its room.
  return clamp(reduceAll(Binary::Max, lengths()), 0, rowIds.size());
}

Tensor RowPartition::columns() const {
  return positionsAlong(rowIds, 0) - gather(splits, rowIds, 0);
}

Tensor raggedToDense(const RaggedTensor &x, Dims sizes, Tensor filler) {
  // Where each row, and then each item, goes among the dense ones; -1 if it is cut off.
  Tensor places = x.values.builder().iota(DType::I64, x.partitions.front().rows(), 0);
  places = select(places < sizes.front(), places, -1);
  for (auto [partition, width] : llvm::zip(x.partitions, sizes.drop_front())) {
    Tensor row = gather(padAxis(places, -1, 0, 0, 1), partition.rowIds, 0);
    Tensor column = partition.columns();
    places = select((row >= 0) & (column < width), row * width + column, -1);
  }
  Dims item = x.values.shape().drop_front();
  Tensor padding = broadcast(broadcast(filler, item), joined({product(sizes), item}));
  return reshape(scatter(padding, places, x.values, 0, std::nullopt), joined({sizes, item}));
}

SparseTensor raggedToSparse(const RaggedTensor &x) {
  Builder &builder = x.values.builder();
  Dim rows = x.partitions.front().rows();
  Tensors columns = {builder.iota(DType::I64, rows, 0)},
          sizes = {builder.integer(DType::I64, rows)};
  for (const RowPartition &partition : x.partitions) {
    builder.check(partition.rowIds < partition.rows(), "has values past its last row split");
    for (Tensor &column : columns)
      column = gather(column, partition.rowIds, 0);
    columns.push_back(partition.columns());
    sizes.push_back(partition.width());
  }
  for (Tensor &column : columns)
    column = flattened(broadcast(alongAxis(column, x.values, 0), x.values.shape()));
  for (int64_t axis = 1; axis < x.values.rank(); ++axis) {
    columns.push_back(flattened(builder.iota(DType::I64, x.values.shape(), axis)));
    sizes.push_back(builder.integer(DType::I64, x.values.dim(axis)));
  }
  return {stack(columns, 1), flattened(x.values), stack(sizes, 0)};
}

RaggedTensor raggedRange(Tensor starts, Tensor limits, Tensor deltas) {
  starts.builder().check(notEqual(deltas, 0), "needs a delta that is not zero");
  Tensor distance = maximum((limits - starts) * sign(deltas), 0), stride = abs(deltas);
  Tensor lengths = cast(isFloat(stride.dtype()) ? unary(Unary::Ceil, distance / stride)
                                                : (distance + stride - 1) / stride,
                        DType::I64);
  RowPartition partition =
      withRowIds(splitsOf(lengths), unlimitedSize(reduceAll(Binary::Add, lengths), lengths.size()));
  auto ofRow = [&](Tensor x) { return gather(broadcast(x, lengths.shape()), partition.rowIds, 0); };
  return {{partition}, ofRow(starts) + cast(partition.columns(), starts.dtype()) * ofRow(deltas)};
}

RaggedTensor gatherRagged(const RaggedTensor &x, Tensor indices) {
  Builder &builder = indices.builder();
  RaggedTensor result;
  for (int64_t axis = 1; axis < indices.rank(); ++axis) {
    Dim rows = product(indices.shape().take_front(axis)), length = indices.dim(axis);
    result.partitions.push_back({builder.iota(DType::I64, rows + 1, 0) * length,
                                 builder.iota(DType::I64, rows * length, 0) / length});
  }
  Tensor picks = flattened(checkedIndices(indices, x.partitions.front().rows()));
  for (const RowPartition &partition : x.partitions) {
    Tensor lengths = gather(partition.lengths(), picks, 0);
    // A row may be picked many times, but room for the longest each time would be quadratic.
    Dim usual = maximum(partition.rowIds.size(), picks.size());
    RowPartition picked =
        withRowIds(splitsOf(lengths), unlimitedSize(reduceAll(Binary::Add, lengths), usual));
    picks = gather(gather(partition.splits, picks, 0), picked.rowIds, 0) + picked.columns();
    result.partitions.push_back(picked);
  }
  result.values = gather(x.values, picks, 0);
  return result;
}

} // namespace ingot
