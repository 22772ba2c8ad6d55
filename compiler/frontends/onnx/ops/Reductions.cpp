// Reductions, scans, and searches for the largest or the smallest elements.

#include "compiler/formulas/Reductions.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Searches.h"
#include "compiler/frontends/import/PrimitiveEntries.h"
#include "compiler/frontends/onnx/ops/Operands.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

using Reduction = Tensor (*)(Tensor, Ints);

template <Reduction Function>
static Tensor reduceBy(Node &node) {
  Tensor x = node.input(0);
  IntVector axes = integersOf(node, 1, "axes");
  if (!node.flag("noop_with_empty_axes") && axes.empty())
    axes = axesBetween(0, x.rank());
  Tensor result = cast(Function(x, axes), x.dtype());
  return node.flag("keepdims", true) ? result : squeeze(result, axes);
}

template <Binary Combiner, Binary OfBooleans = Combiner>
static Tensor combined(Tensor x, Ints axes) {
  return reduce(x.dtype() == DType::Bool ? OfBooleans : Combiner, x, axes);
}

/// For a function that takes roots or logarithms on its way, even of integers.
template <Reduction Function>
static Tensor inFloats(Tensor x, Ints axes) {
  return Function(isFloat(x.dtype()) ? widened(x) : cast(x, DType::F64), axes);
}

static Tensor sumOfMagnitudes(Tensor x, Ints axes) { return sum(abs(x), axes); }
static Tensor sumOfSquares(Tensor x, Ints axes) { return sum(square(widened(x)), axes); }
static Tensor logOfSum(Tensor x, Ints axes) { return log(sum(x, axes)); }

template <Binary Combiner>
static Tensor argExtreme(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 0);
  Tensor place = node.flag("select_last_index")
                     ? x.dim(axis) - 1 - firstExtreme(Combiner, reverse(x, axis), axis)
                     : firstExtreme(Combiner, x, axis);
  return toIndices(node.flag("keepdims", true) ? place : squeeze(place, axis));
}

static Tensors topKEntry(Node &node) {
  int64_t axis = node.intAttr("axis", -1);
  Tensor x = moveAxis(node.input(0), axis, -1);
  Tensor k =
      node.hasInput(1) ? node.scalar(1, "k") : node.builder.integer(DType::I64, node.intAttr("k"));
  Dim count = checkedSize(k, x.dim(-1), "needs a k from 0 to " + toString(x.dim(-1)));
  // Without it any order will do.
  node.ignoreAttr("sorted");
  Tensor indices = node.flag("largest", true) ? topK(x, count) : bottomK(x, count);
  return {moveAxis(takeAlongLast(x, indices), -1, axis), moveAxis(toIndices(indices), -1, axis)};
}

void addReductions(Table &table) {
  table.add("ReduceSum", reduceBy<sum>);
  table.add("ReduceProd", reduceBy<combined<Binary::Mul>>);
  table.add("ReduceMax", reduceBy<combined<Binary::Max, Binary::Or>>);
  table.add("ReduceMin", reduceBy<combined<Binary::Min, Binary::And>>);
  table.add("ReduceMean", reduceBy<mean>);
  table.add("ReduceL1", reduceBy<sumOfMagnitudes>);
  table.add("ReduceL2", reduceBy<inFloats<euclideanNorm>>);
  table.add("ReduceSumSquare", reduceBy<sumOfSquares>);
  table.add("ReduceLogSum", reduceBy<inFloats<logOfSum>>);
  table.add("ReduceLogSumExp", reduceBy<inFloats<logSumExp>>);
  table.add("CumSum", kScanEntry<Binary::Add>);
  table.add("CumProd", kScanEntry<Binary::Mul>);
  table.add("ArgMax", argExtreme<Binary::Max>);
  table.add("ArgMin", argExtreme<Binary::Min>);
  table.add("TopK", topKEntry);
}

} // namespace ingot::onnx
