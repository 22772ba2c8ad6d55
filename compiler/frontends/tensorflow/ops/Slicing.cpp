// Ops that cut tensors up, join them, pad them or turn them around.

#include "compiler/formulas/Slicing.h"
#include "compiler/frontends/import/CommonEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/StridedSlice.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

static Tensors splitEntry(Node &node) {
  Tensor x = node.input(1);
  int64_t axis = node.integer(0, "axis");
  return splitEvenly(node, x, axis, node.intAttr("num_split"));
}

static Tensors splitBySizes(Node &node) {
  Tensor x = node.input(0);
  auto sizes = positionsOf(node.input(1), node.finder);
  return splitUnevenly(x, node.integer(2, "axis"), sizes);
}

static Tensors unpackEntry(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 0);
  return unpack(node, x, axis, node.has("num") ? node.intAttr("num") : x.fixedDim(axis));
}

static Tensor join(Node &node, int64_t first, int64_t axisIndex) {
  Tensors parts = node.inputs(first, first + node.numInputs() - 1);
  // Old graphs join scalars as if they were vectors.
  for (Tensor &part : parts)
    part = part.rank() == 0 ? flattened(part) : part;
  return concat(parts, node.integer(axisIndex, "axis"));
}

Tensor mirrorPad(Node &node, Tensor x, int64_t amounts) {
  auto [low, high] = paddingsAt(node, amounts, x.rank());
  bool reflects = node.choice("mode", {"REFLECT", "SYMMETRIC"}) == "REFLECT";
  return mirrorPad(x, low, high, reflects ? MirrorMode::Reflect : MirrorMode::Symmetric);
}

static Tensor mirrorPadGrad(Node &node) {
  Tensor seed = node.input(0);
  auto [low, high] = paddingsAt(node, 1, seed.rank());
  Shape shape(seed.shape());
  for (auto [size, before, after] : llvm::zip(shape, low, high))
    size -= before + after;
  return backpropagate(seed, node.builder.full(seed.dtype(), shape, 0),
                       [&](Tensor x) { return mirrorPad(node, x, 1); });
}

static Tensor rollEntry(Node &node) {
  Tensor x = node.input(0);
  IntVector axes = node.integers(2, "axes");
  Tensor shifts = node.input(1);
  node.require(equal(shifts.size(), axes.size()), "needs a shift for each of its axes");
  for (auto [axis, shift] :
       llvm::zip(axes, positionsOf(reshape(shifts, {axes.size()}), node.finder)))
    x = roll(x, axis, shift);
  return x;
}

static Tensor reverseSequenceEntry(Node &node) {
  int64_t batchAxis = node.intAttr("batch_dim", 0), axis = node.intAttr("seq_dim");
  return reverseSequenceByInput(node, node.input(0), batchAxis, axis);
}

void addSlicing(Table &table) {
  table.add("Slice", [](Node &node) { return sliceByInputs(node, node.input(0)); });
  table.add("StridedSlice", [](Node &node) {
    return stridedSliceOf(node, node.input(0).shape()).read(node.input(0));
  });
  table.add("StridedSliceGrad",
            [](Node &node) { return stridedSliceOf(node, node.shape(0)).spread(node.input(4)); });
  table.add("TensorStridedSliceUpdate", [](Node &node) {
    return stridedSliceOf(node, node.input(0).shape()).write(node.input(0), node.input(4));
  });
  table.add("Split", splitEntry);
  table.add("SplitV", splitBySizes);
  table.add("Unpack", unpackEntry);

  table.add("Concat", [](Node &node) { return join(node, 1, 0); });
  table.add("ConcatV2", [](Node &node) { return join(node, 0, node.numInputs() - 1); });
  table.add("ParallelConcat", [](Node &node) {
    // The operands show it.
    node.ignoreAttr("shape");
    return concat(node.inputs(0, node.numInputs()), 0);
  });
  table.add("Pack", [](Node &node) {
    return stack(node.inputs(0, node.numInputs()), node.intAttr("axis", 0));
  });

  table.add("Pad PadV2", [](Node &node) {
    Tensor x = node.input(0);
    auto [low, high] = paddingsAt(node, 1, x.rank());
    return pad(x, node.op() == "Pad" ? x.scalar(0) : node.scalar(2, "value"), low, high);
  });
  table.add("MirrorPad", [](Node &node) { return mirrorPad(node, node.input(0), 1); });
  table.add("MirrorPadGrad", mirrorPadGrad);

  table.add("ReverseV2",
            [](Node &node) { return reverse(node.input(0), node.integers(1, "axes")); });
  table.add("Reverse", [](Node &node) {
    Array flags = node.constant(1, "axes");
    return reverse(node.input(0), llvm::filter_to_vector(llvm::seq(flags.size()), [&](int64_t i) {
                     return flags.doubleAt(i) != 0;
                   }));
  });
  table.add("ReverseSequence", reverseSequenceEntry);
  table.add("Roll", rollEntry);
}

} // namespace ingot
