// Ops that read or write elements by index, or that find indices. A negative index counts from the
// end of its axis.

#include "compiler/formulas/Indexing.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Sets.h"
#include "compiler/frontends/onnx/ops/Operands.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static Tensor gatherEntry(Node &node) {
  Tensor x = node.input(0);
  return foldedSizes(node, gatherWrapped(x, node.input(1), node.intAttr("axis", 0), node.finder));
}

/// Input 1, whose rows index the axes of `x` from `first` on. The formulas check them.
static Tensor wrappedRows(Node &node, Tensor x, int64_t first) {
  Tensor rows = toIndices(node.input(1));
  int64_t depth = rows.fixedDim(-1);
  if (first < 0 || first > x.rank() - depth)
    return rows;
  return wrapNegatives(rows, node.builder.sizes(DType::I64, x.shape().slice(first, depth)));
}

static Tensor gatherNdEntry(Node &node) {
  Tensor x = node.input(0);
  int64_t batchRank = node.intAttr("batch_dims", 0);
  return gatherNd(x, wrappedRows(node, x, batchRank), BadIndices::Fail, batchRank);
}

static std::optional<Binary> combinerOf(Node &node) {
  llvm::StringRef name = node.choice("reduction", {"none", "add", "mul", "max", "min"});
  if (name == "none")
    return std::nullopt;
  if (node.input(0).dtype() == DType::Bool)
    return name == "add" || name == "max" ? Binary::Or : Binary::And;
  return symbolizeBinary(name);
}

static Tensor scatterElementsEntry(Node &node) {
  Tensor indices = node.input(1), updates = node.shaped(2, indices.shape(), "updates");
  return scatterElements(node.input(0), indices, updates, node.intAttr("axis", 0),
                         combinerOf(node));
}

static Tensor scatterNdEntry(Node &node) {
  Tensor x = node.input(0);
  return scatterNd(x, wrappedRows(node, x, 0), node.input(2), combinerOf(node), BadIndices::Fail);
}

/// The input and the node's axis. Without one, the input counts as a vector.
static std::pair<Tensor, int64_t> slicesOf(Node &node) {
  if (!node.has("axis"))
    return {flattened(node.input(0)), 0};
  return {node.input(0), node.intAttr("axis")};
}

static Tensor compressEntry(Node &node) {
  auto [x, axis] = slicesOf(node);
  Tensor flags = node.input(1, 1, "condition");
  Dim count = minimum(flags.size(), x.dim(axis));
  return compress(sliceAxis(x, axis, 0, count), sliceAxis(flags, 0, 0, count), axis);
}

static Tensors unique(Node &node) {
  auto [x, axis] = slicesOf(node);
  UniqueSlices found = node.flag("sorted", true) ? sortedUnique(x, axis) : findUnique(x, axis);
  return {found.values, found.places, found.inverse, found.counts};
}

void addIndexing(Table &table) {
  table.add("Gather", gatherEntry);
  table.add("GatherElements", [](Node &node) {
    return gatherElements(node.input(0), node.input(1), node.intAttr("axis", 0));
  });
  table.add("GatherND", gatherNdEntry);
  table.add("Scatter ScatterElements", scatterElementsEntry);
  table.add("ScatterND", scatterNdEntry);
  table.add("Compress", compressEntry);
  table.add("NonZero", [](Node &node) { return transposed(nonzero(node.input(0))); });
  table.add("Unique", unique);
}

} // namespace ingot::onnx
