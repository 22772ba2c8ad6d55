// Ops on sparse tensors, each of which is three inputs: indices, values and a shape.

#include "compiler/formulas/Sparse.h"
#include "compiler/formulas/Ctc.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Indexing.h"
#include "compiler/formulas/Segments.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

/// The three inputs are `stride` apart.
static SparseTensor sparseInput(Node &node, int64_t first = 0, int64_t stride = 1) {
  Tensor indices = toIndices(node.input(first, 2, "indices"));
  Tensor values = node.shaped(first + stride, indices.dim(0), "values");
  Tensor shape = toIndices(node.input(first + 2 * stride, 1, "shape"));
  Dim rank = node.builder.fixed(agreedSize(shape.size(), indices.dim(1)), "the rank");
  indices = conform(indices, {indices.dim(0), rank});
  shape = conform(shape, rank);
  node.require(indices.dim(1) == shape.size(), "needs a column of indices for each of its axes");
  return {indices, values, shape};
}

static Tensors partsOf(const SparseTensor &x) { return {x.indices, x.values, x.shape}; }

/// The dense size of one axis.
static Dim sizeAlong(Node &node, const SparseTensor &x, int64_t axis) {
  Shape sizes = toSizes(sliceAt(x.shape, 0, axis), node.finder);
  return node.failed() ? 1 : node.builder.notNegative(sizes.front());
}

/// An axis of a sparse tensor, counted from the start.
static int64_t axisOf(Node &node, const SparseTensor &x, int64_t axis) {
  int64_t rank = x.shape.fixedDim(0);
  node.require(axis >= -rank && axis < rank,
               "refers to axis " + llvm::Twine(axis) + " of " + llvm::Twine(rank));
  return axis < 0 ? axis + rank : axis;
}

static Tensors reshapeEntry(Node &node) {
  Tensor indices = toIndices(node.input(0, 2, "indices"));
  SparseTensor x = {.indices = indices, .shape = node.shaped(1, indices.dim(1), "shape")};
  x = reshapeSparse(x, node.input(2, 1, "new shape"));
  return {x.indices, x.shape};
}

static Tensors fillEmptyRowsEntry(Node &node) {
  SparseTensor x = sparseInput(node);
  Dim rows = sizeAlong(node, x, 0);
  auto [indices, values, wasEmpty, places] =
      fillEmptyRows(x.indices, x.values, rows, node.scalar(3, "default value"));
  return {indices, values, wasEmpty, places};
}

static Tensors fillEmptyRowsGrad(Node &node) {
  Tensor seed = node.input(1, 1, "gradient");
  Tensor places = checkedIndices(node.input(0, 1, "index map"), seed.size());
  Tensor ofFillers =
      scatter(seed, places, broadcast(seed.scalar(0), places.shape()), 0, std::nullopt);
  return {gather(seed, places, 0), reduceAll(Binary::Add, ofFillers)};
}

static Tensors concatEntry(Node &node) {
  int64_t count = node.numInputs() / 3;
  llvm::SmallVector<SparseTensor> parts = {sparseInput(node, 0, count)};
  for (int64_t index = 1; index < count; ++index)
    parts.push_back(sparseInput(node, index, count));
  return partsOf(concatSparse(parts, axisOf(node, parts.front(), node.intAttr("concat_dim"))));
}

template <Binary Combiner>
static Tensor reduceEntry(Node &node) {
  SparseTensor x = sparseInput(node);
  IntVector axes = node.integers(3, "axes");
  for (int64_t &axis : axes)
    axis = axisOf(node, x, axis);
  Shape shape;
  for (int64_t axis = 0; axis < x.shape.fixedDim(0) && !node.failed(); ++axis)
    shape.push_back(llvm::is_contained(axes, axis) ? 1 : sizeAlong(node, x, axis));
  if (node.failed())
    return node.invalid();
  Tensor result = reduceEntries(Combiner, x, axes, shape);
  return node.flag("keep_dims") ? result : squeeze(result, axes);
}

template <Binary Function>
static Tensor withDense(Node &node) {
  SparseTensor x = sparseInput(node);
  Tensor dense = denseAt(x, node.input(3));
  if (Function == Binary::Div && isInteger(dense.dtype()))
    node.builder.check(notEqual(dense, 0), "divides an integer by zero");
  return binary(Function, x.values, dense);
}

static Tensor addToDense(Node &node) {
  SparseTensor x = sparseInput(node);
  Tensor dense = node.input(3, x.shape.fixedDim(0), "dense operand");
  ensure(equal(x.shape, node.builder.sizes(DType::I64, dense.shape())),
         "needs operands of one shape");
  return scatterNd(dense, x.indices, x.values, Binary::Add, BadIndices::Fail);
}

static Tensor countValues(Node &node) {
  SparseTensor x = sparseInput(node);
  Dim size = node.size(3, "size");
  bool isBinary = node.flag("binary_output");
  if (x.shape.size() == 1)
    return bincount(x.values, node.input(4), size, {.isBinary = isBinary});
  Dim rows = sizeAlong(node, x, 0);
  return bincountByRowIds(x.values, sliceAt(x.indices, 1, 0), rows, node.input(4), size, isBinary);
}

static Tensors decodeGreedilyEntry(Node &node) {
  Tensor logits = node.input(0, 3, "logits"), lengths = node.shaped(1, logits.dim(1), "lengths");
  int64_t index = node.intAttr("blank_index", -1);
  Dim classes = logits.dim(2), blank = index < 0 ? classes + index : index;
  node.require((blank >= 0) & (blank < classes), "needs a blank_index that is one of its classes");
  auto [labels, scores] = decodeGreedily(logits, lengths, blank, node.flag("merge_repeated"));
  return {labels.indices, labels.values, labels.shape, expandDims(-scores, 1)};
}

static Tensors ctcLossEntry(Node &node) {
  Tensor logits = node.input(0, 3, "logits"), labels = node.input(2, 1, "labels");
  Tensor indices = node.shaped(1, {labels.size(), 2}, "indices");
  Tensor lengths = node.shaped(3, logits.dim(1), "lengths");
  RowPartition rows = RowPartition::ofRowIds(sliceAt(indices, 1, 0), logits.dim(1));
  auto [loss, gradient] =
      ctcLoss(logits, lengths, rows, labels,
              {.mergesRepeats = node.flag("ctc_merge_repeated", true),
               .collapsesLabels = node.flag("preprocess_collapse_repeated"),
               .skipsLongLabels = node.flag("ignore_longer_outputs_than_inputs")});
  return {loss, gradient};
}

void addSparse(Table &table) {
  table.add("SparseReshape", reshapeEntry);
  table.add("SparseReorder", [](Node &node) -> Tensors {
    SparseTensor x = reorder(sparseInput(node));
    return {x.indices, x.values};
  });
  table.add("SparseFillEmptyRows", fillEmptyRowsEntry);
  table.add("SparseFillEmptyRowsGrad", fillEmptyRowsGrad);
  table.add("SparseSlice", [](Node &node) {
    SparseTensor x = sparseInput(node);
    Tensor starts = node.shaped(3, x.shape.shape(), "start");
    return partsOf(sliceSparse(x, starts, node.shaped(4, x.shape.shape(), "size")));
  });
  table.add("SparseConcat", concatEntry);
  table.add("SparseAdd", [](Node &node) {
    SparseTensor a = sparseInput(node), b = sparseInput(node, 3);
    return partsOf(addSparse(a, b, node.scalar(6, "threshold")));
  });
  table.add("SparseTensorDenseAdd", addToDense);
  table.add("SparseDenseCwiseAdd", withDense<Binary::Add>);
  table.add("SparseDenseCwiseMul", withDense<Binary::Mul>);
  table.add("SparseDenseCwiseDiv", withDense<Binary::Div>);
  table.add("SparseReduceSum", reduceEntry<Binary::Add>);
  table.add("SparseReduceMax", reduceEntry<Binary::Max>);
  table.add("SparseSoftmax", [](Node &node) { return softmaxOfEntries(sparseInput(node)); });
  table.add("SparseBincount", countValues);
  table.add("CTCGreedyDecoder", decodeGreedilyEntry);
  table.add("CTCLoss", ctcLossEntry);
}

} // namespace ingot
