// Ops whose results' shapes depend on the values of an input.

#include "compiler/formulas/Sets.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor asPlaces(Node &node, Tensor places) {
  return cast(places, node.typeAttr("out_idx", DType::I32));
}

static Tensors listDiff(Node &node) {
  Tensor list = node.input(0, 1, "list");
  auto [values, places] = difference(list, flattened(node.input(1)));
  return {values, asPlaces(node, places)};
}

static Tensors unique(Node &node) {
  IntVector axes = node.op().ends_with("V2") ? node.integers(1, "axis") : IntVector();
  node.require(axes.size() <= 1, "needs at most one axis");
  UniqueSlices found =
      axes.empty() ? findUnique(node.input(0, 1, "list"), 0) : findUnique(node.input(0), axes[0]);
  Tensors outputs = {found.values, asPlaces(node, found.inverse)};
  if (node.op().contains("Counts"))
    outputs.push_back(asPlaces(node, found.counts));
  return outputs;
}

void addSets(Table &table) {
  table.add("ListDiff", listDiff);
  table.add("Unique UniqueV2 UniqueWithCounts UniqueWithCountsV2", unique);
  table.add("Where", [](Node &node) { return nonzero(node.input(0)); });
  table.add("DynamicPartition", [](Node &node) {
    Tensor data = node.input(0), ids = node.input(1);
    return partitionRows(data, ids, node.intAttr("num_partitions"));
  });
}

} // namespace ingot
