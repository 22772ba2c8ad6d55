// Max and average pools, and their gradients.

#include "compiler/formulas/Pooling.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

/// The V2 ops take their ksize and strides as their last two inputs.
static IntVector listOf(Node &node, llvm::StringRef name) {
  if (!node.op().ends_with("V2"))
    return node.intsAttr(name);
  return node.integers(node.numInputs() - (name == "ksize" ? 2 : 1), name);
}

static Window windowOf(Node &node, Dims input) {
  int64_t rank = node.op().contains("3D") ? 3 : 2;
  return paddedWindow(node, input, spatialPart(node, listOf(node, "ksize"), rank, "ksize"),
                      spatialPart(node, listOf(node, "strides"), rank, "strides"),
                      IntVector(rank, 1));
}

static Tensor maxPool(Node &node) {
  Tensor x = toChannelsLast(node, node.input(0));
  IntVector sizes = toChannelsLast(node, listOf(node, "ksize"));
  if (sizes.size() != 4 || sizes.back() <= 1)
    return fromChannelsLast(node, pool(Binary::Max, x, windowOf(node, x.shape())));
  if (!node.require(x.rank() == 4 && product(sizes) == sizes.back() &&
                        sizes == toChannelsLast(node, listOf(node, "strides")),
                    "can pool across channels only alone, and with a stride of the window's size"))
    return x;
  node.ignoreAttr("padding"); // The windows tile the channels.
  return fromChannelsLast(node, maxPoolChannels(x, sizes.back()));
}

static Tensor avgPool(Node &node) {
  Tensor x = toChannelsLast(node, node.input(0));
  return fromChannelsLast(node, averagePool(x, windowOf(node, x.shape())));
}

static Tensor avgPoolGrad(Node &node) {
  Shape shape = toChannelsLast(node, node.shape(0, "input shape"));
  Window window = windowOf(node, shape);
  Tensor seed = toChannelsLast(node, node.input(1));
  return fromChannelsLast(node, averagePoolGradient(seed, window, shape));
}

static Tensor maxPoolGrad(Node &node) {
  Tensor x = toChannelsLast(node, node.input(0)), seed = toChannelsLast(node, node.input(2));
  return fromChannelsLast(node, poolGradient(Binary::Max, seed, x, windowOf(node, x.shape())));
}

static Tensors maxPoolWithArgmax(Node &node) {
  Tensor x = node.input(0, 4, "input");
  Window window = windowOf(node, x.shape());
  Tensor maxima = pool(Binary::Max, x, window);
  Tensor places = argmaxPool(x, window, node.flag("include_batch_in_index"));
  return {maxima, cast(places, node.typeAttr("Targmax", DType::I64))};
}

void addPooling(Table &table) {
  table.add("MaxPool MaxPoolV2 MaxPool3D", maxPool);
  table.add("AvgPool AvgPool3D", avgPool);
  table.add("MaxPoolWithArgmax", maxPoolWithArgmax);
  table.add("MaxPoolGrad MaxPoolGradV2 MaxPool3DGrad", maxPoolGrad);
  table.add("AvgPoolGrad AvgPool3DGrad", avgPoolGrad);
  table.add("MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3DGradGrad", [](Node &node) {
    Tensor x = toChannelsLast(node, node.input(0));
    Tensor seed = toChannelsLast(node, node.shaped(2, node.input(0).shape(), "gradient"));
    return fromChannelsLast(node, atMaxima(seed, x, windowOf(node, x.shape())));
  });
}

} // namespace ingot
