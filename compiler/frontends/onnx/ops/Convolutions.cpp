// Convolutions, plain and transposed.

#include "compiler/formulas/Convolutions.h"
#include "compiler/formulas/Common.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

namespace ingot::onnx {

static Tensor convTranspose(Node &node) {
  Tensor x = imageInput(node, 0), filter = tapsFirst(node, node.input(1), x);
  x = withChannels(node, x, filter.dim(-1));
  Window window = explicitWindow(node, tapsOf(filter));
  int64_t rank = window.rank();
  std::optional<OddPadding> same = samePaddingOf(node);
  IntVector extra = listAttr(node, "output_padding", rank, 0);
  // Some exporters list the batch and the channels too.
  IntVector wanted = node.intsAttr("output_shape");
  if (!node.require(wanted.empty() || std::ssize(wanted) == rank || std::ssize(wanted) == rank + 2,
                    "needs an output_shape with a size for each spatial axis"))
    return x;

  Shape space;
  for (int64_t axis : llvm::seq(rank)) {
    Dim steps = x.dim(axis + 1) * window.strides[axis];
    Dim whole = steps - window.strides[axis] + window.span(axis) + extra[axis];
    if (wanted.empty() && !same) {
      space.push_back(whole - window.low[axis] - window.high[axis]);
      continue;
    }
    space.push_back(wanted.empty() ? steps : wanted.end()[axis - rank]);
    window.low[axis] =
        paddingBefore(maximum(whole - space.back(), 0), same.value_or(OddPadding::AtStart));
  }
  return channelsFirst(plusBias(node, transposedConv(x, filter, window, groupsOf(node), space), 2));
}

static Tensor col2im(Node &node) {
  Tensor columns = node.input(0, 3, "input");
  Shape space = node.shape(1, "image_shape");
  Window window = explicitWindow(node, node.integers(2, std::ssize(space), "block_shape"));
  if (!node.require(!space.empty(), "needs at least one spatial axis"))
    return columns;
  Shape positions = window.positions(space);
  Dim batch = columns.dim(0), channels = columns.dim(1) / product(toShape(window.sizes));
  columns = node.shaped(0, {batch, channels * product(toShape(window.sizes)), product(positions)},
                        "input");
  int64_t rank = window.rank();
  Tensor blocks =
      transpose(reshape(columns, joined({batch, channels, window.sizes, positions})),
                joinedAxes({0, axesBetween(2 + rank, 2 + 2 * rank), axesBetween(2, 2 + rank), 1}));
  return channelsFirst(overlapAdd(blocks, window, joined({batch, space, channels})));
}

void addConvolutions(Table &table) {
  table.add("Conv", [](Node &node) {
    return channelsFirst(plusBias(node, convolve(node, imageInput(node, 0), node.input(1)), 2));
  });
  table.add("ConvTranspose", convTranspose);
  table.add("Col2Im", col2im);
}

} // namespace ingot::onnx
