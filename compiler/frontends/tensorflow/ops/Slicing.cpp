// Ops that cut tensors up, join them, pad them or turn them around.

#include "compiler/formulas/Slicing.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/StridedSlice.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

using llvm::Twine;

namespace ingot {

static Tensor sliceEntry(Node &node) {
  Tensor x = node.input(0), begin = node.shaped(1, {x.rank()}, "begin"), sizes = node.input(2);
  node.require(equal(sizes.size(), x.rank()),
               "needs " + Twine(x.rank()) + " numbers in its size, not " + toString(sizes.size()));
  auto starts = positionsOf(begin, node.finder);
  return sliceFrom(x, starts, positionsOf(reshape(sizes, {x.rank()}), node.finder));
}

static Tensors splitEvenly(Node &node) {
  Tensor x = node.input(1);
  int64_t axis = node.integer(0, "axis"), count = node.intAttr("num_split");
  Dim size = x.dim(axis);
  if (!node.require(count > 0 && count <= kMaxOutputs ? equal(size % count, 0) : false,
                    "cannot split an axis of size " + toString(size) + " into " + Twine(count) +
                        " equal parts"))
    return {};
  return split(x, axis, Shape(count, size / count));
}

static Tensors splitBySizes(Node &node) {
  Tensor x = node.input(0);
  auto sizes = positionsOf(node.input(1), node.finder);
  return splitUnevenly(x, node.integer(2, "axis"), sizes);
}

static Tensors unpack(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = node.intAttr("axis", 0);
  int64_t count = node.has("num") ? node.intAttr("num") : x.fixedDim(axis);
  if (!node.require(equal(count, x.dim(axis)) & (count <= kMaxOutputs),
                    "cannot unpack an axis of size " + toString(x.dim(axis)) + " into " +
                        Twine(count) + " tensors"))
    return {};
  return llvm::map_to_vector<4>(llvm::seq(count), [&](int64_t i) { return sliceAt(x, axis, i); });
}

static Tensor join(Node &node, int64_t first, int64_t axisIndex) {
  Tensors parts = node.inputs(first, first + node.numInputs() - 1);
  // Old graphs join scalars as if they were vectors.
  for (Tensor &part : parts)
    part = part.rank() == 0 ? flattened(part) : part;
  return concat(parts, node.integer(axisIndex, "axis"));
}

/// The amounts before and after each of `rank` axes.
static std::pair<Shape, Shape> paddings(Node &node, int64_t rank, int64_t index = 1) {
  Shape pairs = node.sizes(index, 2 * rank, "paddings"), low, high;
  for (Dim &amount : pairs)
    if (!node.require((amount >= 0) & possibly(amount <= kMaxElements),
                      "cannot pad by a negative amount"))
      amount = 0;
  for (int64_t axis : llvm::seq(rank)) {
    low.push_back(pairs[2 * axis]);
    high.push_back(pairs[2 * axis + 1]);
  }
  return {low, high};
}

Tensor mirrorPad(Node &node, Tensor x, int64_t amounts) {
  auto [low, high] = paddings(node, x.rank(), amounts);
  bool reflects = node.choice("mode", {"REFLECT", "SYMMETRIC"}) == "REFLECT";
  return mirrorPad(x, low, high, reflects ? MirrorMode::Reflect : MirrorMode::Symmetric);
}

static Tensor mirrorPadGrad(Node &node) {
  Tensor seed = node.input(0);
  auto [low, high] = paddings(node, seed.rank());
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
  Tensor x = node.input(0);
  int64_t batchAxis = x.axis(node.intAttr("batch_dim", 0)), axis = x.axis(node.intAttr("seq_dim"));
  Tensor lengths = node.shaped(1, x.dim(batchAxis), "lengths");
  if (!node.require(axis != batchAxis, "needs a seq_dim other than its batch_dim"))
    return x;
  return reverseSequence(x, lengths, batchAxis, axis);
}

void addSlicing(Table &table) {
  table.add("Slice", sliceEntry);
  table.add("StridedSlice", [](Node &node) {
    return stridedSliceOf(node, node.input(0).shape()).read(node.input(0));
  });
  table.add("StridedSliceGrad",
            [](Node &node) { return stridedSliceOf(node, node.shape(0)).spread(node.input(4)); });
  table.add("TensorStridedSliceUpdate", [](Node &node) {
    return stridedSliceOf(node, node.input(0).shape()).write(node.input(0), node.input(4));
  });
  table.add("Split", splitEvenly);
  table.add("SplitV", splitBySizes);
  table.add("Unpack", unpack);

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
    auto [low, high] = paddings(node, x.rank());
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
