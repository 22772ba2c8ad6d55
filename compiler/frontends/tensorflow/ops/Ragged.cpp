// Ops on ragged tensors, each of which is an input for each partition and one for the values.

#include "compiler/formulas/Ragged.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Segments.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

/// The row splits are the `count` inputs from `first`.
static RaggedTensor bySplits(Node &node, int64_t first, int64_t count, Tensor values) {
  RaggedTensor x = {.values = values};
  node.require(count > 0, "needs row splits");
  for (int64_t index = first; index < first + count; ++index) {
    Dim items = index + 1 < first + count ? node.input(index + 1).size() - 1 : values.dim(0);
    x.partitions.push_back(RowPartition::ofSplits(node.input(index, 1, "row splits"), items));
  }
  return x;
}

/// The input `first` is the number of rows, and the `count` after it are row ids.
static RaggedTensor byRowIds(Node &node, int64_t first, int64_t count, Tensor values) {
  RaggedTensor x = {.values = values};
  Dim rows = node.builder.notNegative(node.size(first, "number of rows"));
  for (int64_t index = first + 1; index <= first + count; ++index) {
    Tensor ids = node.input(index, 1, "row ids");
    x.partitions.push_back(RowPartition::ofRowIds(ids, std::exchange(rows, ids.size())));
  }
  return x;
}

static Tensors partsOf(Node &node, const RaggedTensor &x) {
  DType dtype = node.typeAttr("Tsplits", DType::I64);
  Tensors parts;
  for (const RowPartition &partition : x.partitions)
    parts.push_back(cast(partition.splits, dtype));
  parts.push_back(x.values);
  return parts;
}

static RaggedTensor partitionedInput(Node &node) {
  llvm::SmallVector<llvm::StringRef> types = node.stringsAttr("row_partition_types");
  int64_t count = std::ssize(types);
  if (count > 1 && types.front() == "FIRST_DIM_SIZE" &&
      llvm::count(types, "VALUE_ROWIDS") == count - 1)
    return byRowIds(node, 3, count - 1, node.input(1));
  node.require(llvm::count(types, "ROW_SPLITS") == count,
               "needs its partitions all as row splits, or all as row ids");
  return bySplits(node, 3, count, node.input(1));
}

static Tensor toDense(Node &node) {
  RaggedTensor x = partitionedInput(node);
  if (node.failed())
    return node.invalid();
  // A negative size is the least that cuts nothing off, and a scalar leaves all sizes open.
  int64_t ragged = std::ssize(x.partitions), rank = ragged + x.values.rank();
  Tensor shape = toIndices(node.input(0).rank() == 0 ? broadcast(node.input(0), {rank})
                                                     : node.shaped(0, {rank}, "shape"));
  Shape sizes;
  for (int64_t axis : llvm::seq(rank)) {
    Tensor given = sliceAt(shape, 0, axis);
    if (axis > ragged) {
      ensure((given < 0) | equal(given, x.values.dim(axis - ragged)),
             "needs a shape that ends as that of its values does");
      continue;
    }
    Tensor least =
        axis == 0 ? given.scalar(x.partitions[0].rows()) : x.partitions[axis - 1].width();
    std::optional<Shape> known = node.finder.find(given.value());
    Dim most = axis == 0 ? x.partitions[0].rows() : x.partitions[axis - 1].rowIds.size();
    sizes.push_back(known && always(known->front() < 0)
                        ? countedSize(least, most)
                        : unlimitedSize(select(given < 0, least, given), most));
  }
  return raggedToDense(x, sizes, node.input(2));
}

static Tensors toSparse(Node &node) {
  int64_t count = node.numInputs() - 1;
  RaggedTensor x = bySplits(node, 0, count, node.input(count));
  if (node.failed())
    return {};
  auto [indices, values, shape] = raggedToSparse(x);
  return {indices, values, shape};
}

static Tensors rangeEntry(Node &node) {
  Tensor starts = node.input(0), limits = node.input(1), deltas = node.input(2);
  node.require(std::max({starts.rank(), limits.rank(), deltas.rank()}) <= 1,
               "needs scalars or vectors");
  return partsOf(node, raggedRange(flattened(starts), limits, deltas));
}

static Tensors gatherEntry(Node &node) {
  int64_t count = node.numInputs() - 2;
  RaggedTensor x = bySplits(node, 0, count, node.input(count));
  Tensor indices = node.input(count + 1);
  if (node.failed())
    return {};
  x = gatherRagged(x, indices);
  // A single row has no splits of its own.
  if (indices.rank() == 0)
    x.partitions.erase(x.partitions.begin());
  return partsOf(node, x);
}

static Tensors fillEmptyRowsEntry(Node &node) {
  Tensor ids = toIndices(node.input(0, 1, "row ids")),
         values = node.shaped(1, ids.size(), "values");
  Dim rows = node.size(2, "number of rows");
  FilledRows filled =
      fillEmptyRows(expandDims(ids, 1), values, rows, node.scalar(3, "default value"));
  return {flattened(filled.indices), filled.values, filled.wasEmpty, filled.places};
}

static Tensor countValues(Node &node) {
  Tensor values = node.input(1, 1, "values");
  RowPartition rows = RowPartition::ofSplits(node.input(0, 1, "row splits"), values.size());
  Dim size = node.size(2, "size");
  return bincountByRowIds(values, rows.rowIds, rows.rows(), node.input(3), size,
                          node.flag("binary_output"));
}

void addRagged(Table &table) {
  table.add("RaggedTensorToTensor", toDense);
  table.add("RaggedTensorToSparse", toSparse);
  table.add("RaggedRange", rangeEntry);
  table.add("RaggedGather", gatherEntry);
  table.add("RaggedFillEmptyRows", fillEmptyRowsEntry);
  table.add("RaggedBincount", countValues);
}

} // namespace ingot
