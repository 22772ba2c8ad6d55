// Convolutions, their gradients, and other ops that slide a filter over an image.

#include "compiler/formulas/Convolutions.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

/// For an input with its channels last, and a filter of `[taps..., in, out]`.
static Window windowOf(Node &node, Dims input, Dims filter, int64_t rank) {
  if (!node.require(std::ssize(filter) == rank + 2, "needs " + llvm::Twine(rank + 2) +
                                                        " axes in its filter, not " +
                                                        toString(filter)))
    return {};
  IntVector sizes = node.builder.fixed(filter, "the shape of its filter");
  IntVector dilations = node.intsAttr("dilations");
  if (dilations.empty())
    dilations.assign(rank + 2, 1);
  return paddedWindow(node, input, Ints(sizes).drop_back(2),
                      spatialPart(node, node.intsAttr("strides"), rank, "strides"),
                      spatialPart(node, dilations, rank, "dilations"));
}

/// The filter's shape as `conv` takes it.
static Shape groupedShape(Node &node, Dims input, Dims filter) {
  bool isDepthwise = node.op().contains("Depthwise");
  return isDepthwise ? depthwiseAsGrouped(node.builder, input, filter) : Shape(filter);
}

/// The shape of an input whose channels are last. If they are no number they must be the filter's,
/// since they decide how many groups there are.
static Shape withFixedChannels(Node &node, Dims input, Dims filter) {
  Shape shape(input);
  if (shape.empty() || shape.back().isFixed() || filter.size() < 2)
    return shape;
  shape.back() = filter.end()[-2];
  node.require(equal(input.back(), shape.back()), "needs the " + toString(shape.back()) +
                                                      " channels of its filter, not " +
                                                      toString(input));
  return shape;
}

static int64_t spatialRank(Node &node) { return node.op().contains("3D") ? 3 : 2; }

Tensor convolution(Node &node, Tensor x, Tensor filter) {
  x = toChannelsLast(node, x);
  x = conform(x, withFixedChannels(node, x.shape(), filter.shape()));
  filter = reshape(filter, groupedShape(node, x.shape(), filter.shape()));
  Window window = windowOf(node, x.shape(), filter.shape(), spatialRank(node));
  return fromChannelsLast(node, conv(x, filter, window));
}

/// The first input is the convolution's input, or its shape.
static Tensor inputGradient(Node &node, Shape shape) {
  Tensor filter = node.input(1), seed = toChannelsLast(node, node.input(2));
  // Conv2DBackpropInput may be given just the height and the width.
  shape = shape.size() == 2 ? joined({seed.dim(0), shape, filter.dim(-2)})
                            : toChannelsLast(node, shape);
  shape = withFixedChannels(node, shape, filter.shape());
  filter = reshape(filter, groupedShape(node, shape, filter.shape()));
  Window window = windowOf(node, shape, filter.shape(), spatialRank(node));
  if (node.failed())
    return seed;
  return fromChannelsLast(node, convInputGradient(seed, filter, window, shape));
}

static Tensor filterGradient(Node &node, Dims shape) {
  Tensor x = toChannelsLast(node, node.input(0)), seed = toChannelsLast(node, node.input(2));
  x = conform(x, withFixedChannels(node, x.shape(), shape));
  Shape grouped = groupedShape(node, x.shape(), shape);
  Window window = windowOf(node, x.shape(), grouped, spatialRank(node));
  return node.failed() ? seed : reshape(convFilterGradient(seed, x, window, grouped), shape);
}

/// For the ops that call their dilations `rates`.
static Window patchWindow(Node &node, Tensor x, Ints sizes) {
  int64_t rank = std::ssize(sizes);
  IntVector rates = node.has("rates") ? spatialPart(node, node.intsAttr("rates"), rank, "rates")
                                      : IntVector(rank, 1);
  IntVector strides = spatialPart(node, node.intsAttr("strides"), rank, "strides");
  return paddedWindow(node, x.shape(), sizes, strides, rates);
}

template <int64_t Rank>
static Tensor patches(Node &node) {
  Tensor x = node.input(0);
  IntVector sizes = spatialPart(node, node.intsAttr("ksizes"), Rank, "ksizes");
  return extractPatches(x, patchWindow(node, x, sizes));
}

static Tensor dilate(Node &node, Tensor x, Tensor filter) {
  node.require(filter.rank() == 3, "needs a filter of [height, width, channels]");
  IntVector sizes = node.builder.fixed({filter.dim(0), filter.dim(1)}, "the size of its filter");
  return morphologicalDilation(x, filter, patchWindow(node, x, sizes));
}

void addConvolutions(Table &table) {
  table.add("Conv2D Conv3D DepthwiseConv2dNative",
            [](Node &node) { return convolution(node, node.input(0), node.input(1)); });
  table.add("Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput",
            [](Node &node) { return inputGradient(node, node.shape(0, "input shape")); });
  table.add("Conv2DBackpropInputV2 Conv3DBackpropInput",
            [](Node &node) { return inputGradient(node, Shape(node.input(0).shape())); });
  table.add("Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
            [](Node &node) { return filterGradient(node, node.shape(1, "filter shape")); });
  table.add("Conv2DBackpropFilterV2 Conv3DBackpropFilter",
            [](Node &node) { return filterGradient(node, node.input(1).shape()); });

  table.add("ExtractImagePatches", patches<2>);
  table.add("ExtractVolumePatches", patches<3>);
  table.add("Dilation2D", [](Node &node) { return dilate(node, node.input(0), node.input(1)); });
  table.add("Dilation2DBackpropInput", [](Node &node) {
    return backpropagate(node.input(2), node.input(0),
                         [&](Tensor x) { return dilate(node, x, node.input(1)); });
  });
  table.add("Dilation2DBackpropFilter", [](Node &node) {
    return backpropagate(node.input(2), node.input(1),
                         [&](Tensor filter) { return dilate(node, node.input(0), filter); });
  });
}

} // namespace ingot
