// Reductions, scans, and searches for the largest elements or for a place in an order.

#include "compiler/formulas/Searches.h"
#include "compiler/formulas/Segments.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/import/PrimitiveEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensor reduceEntry(Node &node, Tensor (*function)(Tensor, Ints)) {
  IntVector axes = node.integers(1, "axes");
  Tensor result = function(node.input(0), axes);
  return node.flag("keep_dims") ? result : squeeze(result, axes);
}

template <Binary Combiner>
static Tensor reduceBy(Node &node) {
  return reduceEntry(node, [](Tensor x, Ints axes) { return reduce(Combiner, x, axes); });
}

template <Binary Combiner>
static Tensor argExtreme(Node &node) {
  int64_t axis = node.integer(1, "axis");
  return cast(squeeze(firstExtreme(Combiner, node.input(0), axis), axis),
              node.typeAttr("output_type", DType::I64));
}

static Tensors largest(Node &node) {
  Tensor x = node.input(0);
  Dim count = node.op() == "TopK" ? node.intAttr("k") : topCount(node, x);
  Tensor indices = topK(x, count);
  return {takeAlongLast(x, indices), cast(indices, node.typeAttr("index_type", DType::I32))};
}

static Tensor histogramEntry(Node &node) {
  Tensor x = flattened(node.input(0)), range = node.shaped(1, {2}, "range");
  Tensor low = sliceAt(range, 0, 0), high = sliceAt(range, 0, 1);
  return histogram(x, low, high, node.size(2, "number of bins"),
                   node.typeAttr("dtype", DType::I32));
}

static Tensor inTopKEntry(Node &node) {
  Tensor scores = node.input(0, 2, "predictions"),
         targets = node.shaped(1, scores.dim(0), "targets");
  return inTopK(scores, targets,
                node.op() == "InTopK" ? node.builder.integer(DType::I64, node.intAttr("k"))
                                      : node.scalar(2, "k"));
}

template <Comparison Relation>
static Tensor searchSortedBy(Node &node) {
  Tensor sorted = node.input(0, 2, "sorted input"), values = node.input(1, 2, "values");
  return cast(searchSorted(sorted, Relation, values), node.typeAttr("out_type", DType::I32));
}

void addReductions(Table &table) {
  table.add("Sum", reduceBy<Binary::Add>);
  table.add("Prod", reduceBy<Binary::Mul>);
  table.add("Max", reduceBy<Binary::Max>);
  table.add("Min", reduceBy<Binary::Min>);
  table.add("All", reduceBy<Binary::And>);
  table.add("Any", reduceBy<Binary::Or>);
  table.add("Mean", [](Node &node) { return reduceEntry(node, mean); });
  table.add("EuclideanNorm", [](Node &node) {
    return reduceEntry(node, [](Tensor x, Ints axes) { return sqrt(sum(square(x), axes)); });
  });
  table.add("Cumsum", kScanEntry<Binary::Add>);
  table.add("Cumprod", kScanEntry<Binary::Mul>);

  table.add("ArgMax", argExtreme<Binary::Max>);
  table.add("ArgMin", argExtreme<Binary::Min>);
  table.add("TopK TopKV2", largest);
  table.add("NthElement", [](Node &node) {
    return nthElement(node.input(0), node.size(1, "n"), node.flag("reverse"));
  });
  table.add("HistogramFixedWidth", histogramEntry);
  table.add("InTopK InTopKV2", inTopKEntry);
  table.add("LowerBound", searchSortedBy<Comparison::Lt>);
  table.add("UpperBound", searchSortedBy<Comparison::Le>);
  table.add("Bucketize",
            [](Node &node) { return bucketize(node.input(0), node.floatsAttr("boundaries")); });
}

} // namespace ingot
