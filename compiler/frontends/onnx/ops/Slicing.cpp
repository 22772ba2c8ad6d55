// Ops that cut tensors up, join them, pad them or turn them around.

#include "compiler/formulas/Slicing.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Diagonals.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/StridedSlice.h"
#include "compiler/frontends/onnx/ops/Operands.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

namespace ingot::onnx {

/// A range as ONNX reads it. Going backwards, it differs from NumPy's at both ends.
static Subscript rangeOf(Builder &builder, Position start, Position end, int64_t step,
                         const Dim &size) {
  Subscript range = {.begin = start, .end = end, .step = step};
  // Exporters write the extremes of `int64` for open ends, to which no size can be added.
  for (Position *position : {&*range.begin, &*range.end})
    if (position->isKnown() && position->offset.isFixed())
      position->offset = std::clamp(position->offset.value(), -kMaxElements - 1, kMaxElements);
  if (step >= 0)
    return range;
  // A start before the first element still takes that.
  Dim first = -maximum(size, 1);
  range.begin = start.isKnown() ? Position{maximum(range.begin->offset, first)}
                                : Position{.variable = maximum(start.value(builder), first)};
  // ONNX Runtime takes the largest integer for an open end in either direction.
  if (!end.isKnown()) {
    Tensor given = end.value(builder);
    Tensor isOpen = equal(given, Dim(INT32_MAX)) | equal(given, Dim(INT64_MAX));
    range.end = Position{.variable = select(isOpen, first - 1, given)};
  } else if (end.offset == INT32_MAX || end.offset == INT64_MAX) {
    range.end.reset();
  }
  return range;
}

static Tensor sliceEntry(Node &node) {
  Tensor x = node.input(0);
  auto starts = positionsOf(listOf(node, 1, "starts"), node.finder);
  auto ends = positionsOf(listOf(node, 2, "ends"), node.finder);
  int64_t count = std::ssize(starts);
  IntVector axes = integersOf(node, 3, "axes");
  axes = distinctAxes(x, axes.empty() ? axesBetween(0, count) : axes);
  IntVector steps = node.hasInput(4) ? node.integers(4, count, "steps") : IntVector(count, 1);
  if (!node.require(std::ssize(ends) == count && std::ssize(axes) == count,
                    "needs as many ends and axes as starts"))
    return x;
  llvm::SmallVector<Subscript, 4> subscripts(x.rank());
  for (auto [axis, start, end, step] : llvm::zip_equal(axes, starts, ends, steps))
    subscripts[axis] = rangeOf(node.builder, start, end, step, x.dim(axis));
  return foldedSizes(node, StridedSlice(node.builder, x.shape(), subscripts).read(x));
}

static Tensors splitEntry(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 0), count = node.numOutputs();
  bool mayBeUneven = node.has("num_outputs");
  node.require(count > 0 && node.intAttr("num_outputs", count) == count,
               "needs as many outputs as parts");
  auto sizes = positionsOf(listOf(node, 1, "split"), node.finder);
  if (!sizes.empty()) {
    node.require(std::ssize(sizes) == count, "needs a size for each of its outputs");
    return splitUnevenly(x, axis, sizes);
  }
  Dim size = x.dim(axis);
  if (node.failed())
    return {};
  Dim each = mayBeUneven ? ceilDiv(size, count) : size / count, last = size - (count - 1) * each;
  if (!node.require(mayBeUneven ? last >= 0 : equal(last, each),
                    "cannot split an axis of size " + toString(size) + " into " +
                        llvm::Twine(count) + " equal parts"))
    return {};
  return split(x, axis, joined({Shape(count - 1, each), mayBeUneven ? last : each}));
}

static Tensor padEntry(Node &node) {
  Tensor x = node.input(0);
  IntVector axes =
      node.hasInput(3) ? distinctAxes(x, node.integers(3, "axes")) : axesBetween(0, x.rank());
  Shape amounts = node.hasInput(1) ? node.sizes(1, "pads") : toShape(node.intsAttr("pads"));
  for (const Dim &amount : amounts)
    node.require(possibly(amount >= -kMaxElements) && possibly(amount <= kMaxElements),
                 "cannot pad by " + toString(amount));
  if (!node.require(amounts.size() == 2 * axes.size(),
                    "needs two pads for each of " + llvm::Twine(axes.size()) + " axes, not " +
                        llvm::Twine(amounts.size())))
    return x;
  Shape low(x.rank(), 0), high = low;
  for (auto [index, axis] : llvm::enumerate(axes)) {
    low[axis] = amounts[index];
    high[axis] = amounts[axes.size() + index];
  }
  Tensor value = node.hasInput(2) && node.input(2).size() != 0
                     ? node.scalar(2, "value")
                     : x.scalar(node.floatAttr("value", 0));
  llvm::StringRef mode = node.choice("mode", {"constant", "reflect", "edge", "wrap"});
  if (mode == "constant")
    return pad(x, value, low, high);
  return extend(x, low, high,
                mode == "reflect" ? Extension::Reflect
                : mode == "edge"  ? Extension::Edge
                                  : Extension::Wrap);
}

static Tensor centerCropPad(Node &node) {
  Tensor x = node.input(0);
  IntVector axes =
      node.has("axes") ? distinctAxes(x, node.intsAttr("axes")) : axesBetween(0, x.rank());
  Shape sizes = node.shape(1);
  node.require(sizes.size() == axes.size(), "needs a size for each of its axes");
  for (auto [axis, size] : llvm::zip(axes, sizes)) {
    Dim missing = maximum(size - x.dim(axis), 0), extra = maximum(x.dim(axis) - size, 0);
    x = sliceAxis(padAxis(x, 0, axis, missing / 2, missing - missing / 2), axis, extra / 2, size);
  }
  return x;
}

/// The border is left, top, right and bottom. A `scale` gives the height and width that remain.
static Tensor crop(Node &node) {
  Tensor x = node.input(0, 4, "input");
  IntVector border = listAttr(node, "border", 4, 0), sizes = listAttr(node, "scale", 2, 0);
  for (int64_t axis : {2, 3}) {
    int64_t before = border[3 - axis], after = border[5 - axis];
    Dim size = node.has("scale") ? sizes[axis - 2] : x.dim(axis) - before - after;
    if (!node.require((size >= 0) & (before + size <= x.dim(axis)), "crops beyond its input"))
      break;
    x = sliceAxis(x, axis, before, node.builder.notNegative(size));
  }
  return x;
}

static Tensor trilu(Node &node) {
  Tensor x = node.input(0), diagonals = diagonalNumbers(node.builder, x.dim(-2), x.dim(-1));
  Tensor k = node.hasInput(1) ? toIndices(node.scalar(1, "k")) : diagonals.scalar(0);
  return select(node.flag("upper", true) ? diagonals >= k : diagonals <= k, x, 0);
}

static Tensor reverseSequenceEntry(Node &node) {
  Tensor x = node.input(0);
  IntVector axes = distinctAxes(x, {node.intAttr("batch_axis", 1), node.intAttr("time_axis", 0)});
  if (node.failed())
    return x;
  return reverseSequence(x, node.shaped(1, x.dim(axes[0]), "lengths"), axes[0], axes[1]);
}

void addSlicing(Table &table) {
  table.add("Slice DynamicSlice", sliceEntry);
  table.add("Split", splitEntry);
  table.add("Concat", [](Node &node) {
    return concat(node.inputs(0, node.numInputs()), node.intAttr("axis"));
  });
  table.add("Pad", padEntry);
  table.add("CenterCropPad", centerCropPad);
  table.add("Crop", crop);
  table.add("Trilu com.microsoft.Trilu", trilu);
  table.add("ReverseSequence", reverseSequenceEntry);
}

} // namespace ingot::onnx
