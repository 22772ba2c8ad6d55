// Ops that read or write elements by index.

#include "compiler/frontends/tensorflow/ops/Indexing.h"

#include "compiler/formulas/Indexing.h"
#include "compiler/formulas/Segments.h"
#include "compiler/formulas/Sets.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor gatherEntry(Node &node, Tensor x, int64_t axis) {
  return gatherBatched(x, node.input(1), axis, node.intAttr("batch_dims", 0));
}

static BadIndices badIndicesOf(Node &node) {
  bool ignores = node.choice("bad_indices_policy", {"", "DEFAULT", "ERROR", "IGNORE"}) == "IGNORE";
  return ignores ? BadIndices::Ignore : BadIndices::Fail;
}

static Tensor gatherNdEntry(Node &node) {
  Tensor x = node.op() == "GatherNd" ? node.input(0) : node.variable(0);
  return gatherNd(x, node.input(1), badIndicesOf(node));
}

Tensor scatterNd(Node &node, Tensor x, Tensor indices, Tensor updates,
                 std::optional<Binary> combiner) {
  // A vector of indices is a column, as far as the updates have a row for each.
  if (indices.rank() == 1 && updates.rank() == x.rank() && updates.rank() > 0)
    indices = expandDims(indices, 1);
  return scatterNd(x, indices, updates, combiner, badIndicesOf(node));
}

template <Binary Combiner>
static Tensor scatterInto(Node &node) {
  return scatterNd(node, node.input(0), node.input(1), node.input(2), Combiner);
}

static Tensor dynamicStitch(Node &node) {
  int64_t count = node.numInputs() / 2;
  node.require(count > 0 && node.numInputs() % 2 == 0, "needs as many data inputs as indices");
  Tensors targets = node.inputs(0, count), parts = node.inputs(count, 2 * count);
  return node.failed() ? node.invalid() : stitchRows(parts, targets);
}

//===------------------------------------------------------------------------------------------===//
// Segments
//===------------------------------------------------------------------------------------------===//

/// Divides a row for each segment by what the op's name says of that segment's size.
static Tensor scaledBySize(Node &node, Tensor x, Tensor ids) {
  bool isMean = node.op().contains("Mean");
  if (!isMean && !node.op().contains("SqrtN"))
    return x;
  Tensor members = cast(maximum(alongAxis(segmentSizes(ids, x.dim(0)), x, 0), 1), x.dtype());
  return isMean ? x / members : x * rsqrt(members);
}

/// Ids that ascend. Without an input for it, the count of segments follows from the last id.
static Tensor sortedSegments(Node &node, Binary combiner, Tensor data, int64_t idsIndex,
                             int64_t countIndex) {
  Tensor ids = node.input(idsIndex, 1, "segment ids");
  Dim count = countIndex < node.numInputs() ? node.size(countIndex, "segment count")
                                            : segmentCount(node, idsIndex);
  bool isV2 = node.op().ends_with("V2");
  Tensor initial = isV2 ? finiteIdentity(node.builder, combiner, data.dtype())
                        : node.builder.constant(identityOf(combiner, data.dtype()));
  Tensor result = combineSegments(combiner, initial, data, ids, count);
  if ((combiner == Binary::Max || combiner == Binary::Min) && !isV2)
    return select(alongAxis(segmentSizes(ids, count), result, 0) > 0, result, 0);
  return scaledBySize(node, result, ids);
}

template <Binary Combiner>
static Tensor denseSegments(Node &node) {
  return sortedSegments(node, Combiner, node.input(0), 1, 2);
}

static Tensor sparseSegmentsGrad(Node &node) {
  Tensor seed = node.input(0), ids = node.input(2, 1, "segment ids");
  Dim rows = node.size(3, "number of rows");
  Tensor indices = checkedIndices(node.shaped(1, ids.size(), "indices"), rows);
  seed = gather(scaledBySize(node, seed, ids), checkedIndices(ids, seed.dim(0), "a segment id"), 0);
  return combineSegments(Binary::Add, seed.scalar(0), seed, indices, rows);
}

/// The dense form counts each row of a matrix on its own.
static Tensor countValues(Node &node) {
  Tensor values = node.input(0), weights = node.input(2);
  return bincount(values, weights, node.size(1, "size"),
                  {.isByRow = node.op() == "DenseBincount" && values.rank() == 2,
                   .isBinary = node.flag("binary_output")});
}

static void addSegments(Table &table) {
  table.add("UnsortedSegmentSum", kUnsortedSegmentsEntry<Binary::Add>);
  table.add("UnsortedSegmentProd", kUnsortedSegmentsEntry<Binary::Mul>);
  table.add("UnsortedSegmentMax", kUnsortedSegmentsEntry<Binary::Max>);
  table.add("UnsortedSegmentMin", kUnsortedSegmentsEntry<Binary::Min>);
  table.add("SegmentSum SegmentSumV2 SegmentMean", denseSegments<Binary::Add>);
  table.add("SegmentProd SegmentProdV2", denseSegments<Binary::Mul>);
  table.add("SegmentMax SegmentMaxV2", denseSegments<Binary::Max>);
  table.add("SegmentMin SegmentMinV2", denseSegments<Binary::Min>);
  table.add("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSumWithNumSegments "
            "SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
            [](Node &node) {
              Tensor x = node.input(0), rows = checkedIndices(node.input(1), x.dim(0));
              return sortedSegments(node, Binary::Add, gather(x, rows, 0), 2, 3);
            });
  table.add("SparseSegmentSumGrad SparseSegmentMeanGrad SparseSegmentSqrtNGrad",
            sparseSegmentsGrad);
  table.add("Bincount DenseBincount", countValues);
}

void addIndexing(Table &table) {
  table.add("Gather", [](Node &node) { return gatherEntry(node, node.input(0), 0); });
  table.add("GatherV2",
            [](Node &node) { return gatherEntry(node, node.input(0), node.integer(2, "axis")); });
  table.add("ResourceGather", [](Node &node) {
    int64_t axis = node.intAttr("batch_dims", 0);
    return gatherEntry(node, node.variable(0), axis < 0 ? axis + node.input(1).rank() : axis);
  });
  table.add("GatherNd ResourceGatherNd", gatherNdEntry);

  table.add("ScatterNd", [](Node &node) {
    Tensor updates = node.input(1), zeros = ingot::fill(updates.scalar(0), node.shape(2));
    return scatterNd(node, zeros, node.input(0), updates, Binary::Add);
  });
  table.add("TensorScatterUpdate", [](Node &node) {
    return scatterNd(node, node.input(0), node.input(1), node.input(2), std::nullopt);
  });
  table.add("TensorScatterAdd ScatterNdNonAliasingAdd", scatterInto<Binary::Add>);
  table.add("TensorScatterMax", scatterInto<Binary::Max>);
  table.add("TensorScatterMin", scatterInto<Binary::Min>);
  table.add("TensorScatterSub", [](Node &node) {
    return scatterNd(node, node.input(0), node.input(1), -node.input(2), Binary::Add);
  });
  table.add("DynamicStitch ParallelDynamicStitch", dynamicStitch);
  table.add("SparseToDense", [](Node &node) { return sparseToDense(node, badIndicesOf(node)); });
  table.add("UnravelIndex",
            [](Node &node) { return unravelIndex(node.input(0), node.input(1, 1, "shape")); });
  table.add("InvertPermutation",
            [](Node &node) { return invertPermutation(node.input(0, 1, "permutation")); });
  addSegments(table);
}

} // namespace ingot
