// Pools over windows and over whole images, and the inverse of a max pool.

#include "compiler/frontends/onnx/ops/Pooling.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Normalization.h"
#include "compiler/formulas/Pooling.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

namespace ingot::onnx {

/// Without the padding that `ceil_mode` adds.
static Window declaredWindow(Node &node, Tensor x) {
  return windowOf(node, spaceOf(x), node.intsAttr("kernel_shape"));
}

static Window poolWindow(Node &node, Tensor x) {
  Window window = declaredWindow(node, x);
  // SAME padding has a window for every pixel already.
  bool roundsUp = node.flag("ceil_mode") && !samePaddingOf(node);
  return roundsUp && !node.failed() ? withPartialWindows(window, spaceOf(x)) : window;
}

/// Each element's position in a tensor of `shape`, whose images may be stored by columns.
static Tensor positionsIn(Builder &builder, Dims shape, bool isColumnMajor) {
  IntVector order = axesBetween(0, std::ssize(shape));
  if (isColumnMajor)
    std::reverse(order.begin() + 2, order.end());
  Shape stored = llvm::map_to_vector<6>(order, [&](int64_t axis) { return shape[axis]; });
  return untranspose(reshape(builder.iota(DType::I64, product(shape), 0), stored), order);
}

static Tensors maxPool(Node &node) {
  Tensor x = imageInput(node, 0);
  Window window = poolWindow(node, x);
  bool isColumnMajor = node.flag("storage_order");
  Tensor maxima = channelsFirst(dilatedPool(Binary::Max, x, window));
  if (node.failed() || !node.wantsOutput(1))
    return {maxima};
  Tensor positions = positionsIn(node.builder, node.input(0).shape(), isColumnMajor);
  return {maxima, channelsFirst(atMaxima(channelsLast(positions), x, window))};
}

Tensor meanPool(Node &node, Tensor images) {
  Window window = poolWindow(node, images);
  if (node.failed())
    return images;
  return node.flag("count_include_pad")
             ? averagePoolWithPadding(images, window, declaredWindow(node, images).high)
             : averagePool(images, window);
}

static Tensor lpPool(Node &node) {
  Tensor x = imageInput(node, 0);
  Window window = poolWindow(node, x);
  return channelsFirst(pNorm(x, node.intAttr("p", 2), [&](Tensor powers) {
    return dilatedPool(Binary::Add, powers, window);
  }));
}

/// The indices count within the result, as those of the max pool that it undoes do.
static Tensor maxUnpool(Node &node) {
  Tensor x = node.input(0);
  Dims space = spaceOf(imageInput(node, 0));
  Window window = windowOf(node, space, node.intsAttr("kernel_shape"));
  if (node.failed())
    return x;
  Shape shape(x.shape());
  for (int64_t axis : llvm::seq(window.rank()))
    shape[axis + 2] = (space[axis] - 1) * window.strides[axis] + window.span(axis) -
                      window.low[axis] - window.high[axis];
  if (node.hasInput(2))
    shape = node.shape(2, "output_shape");
  for (Dim &size : shape)
    size = node.builder.notNegative(size);
  Tensor indices = checkedIndices(node.shaped(1, x.shape(), "indices"), product(shape));
  Tensor zeros = node.builder.full(x.dtype(), product(shape), 0);
  return reshape(scatter(zeros, indices, x, 0, std::nullopt), shape);
}

static IntVector spatialAxes(Node &node) {
  return axesBetween(2, std::max<int64_t>(node.input(0).rank(), 2));
}

void addPooling(Table &table) {
  table.add("MaxPool", maxPool);
  table.add("AveragePool",
            [](Node &node) { return channelsFirst(meanPool(node, imageInput(node, 0))); });
  table.add("LpPool", lpPool);
  table.add("MaxUnpool", maxUnpool);
  table.add("GlobalMaxPool",
            [](Node &node) { return reduce(Binary::Max, node.input(0), spatialAxes(node)); });
  table.add("GlobalAveragePool", [](Node &node) { return mean(node.input(0), spatialAxes(node)); });
  table.add("GlobalLpPool", [](Node &node) {
    return pNorm(node.input(0), node.intAttr("p", 2),
                 [&](Tensor powers) { return sum(powers, spatialAxes(node)); });
  });
}

} // namespace ingot::onnx
