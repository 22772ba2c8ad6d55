// MediaPipe's custom ops. Their options are the C structs of the builtin ops that they extend.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Convolutions.h"
#include "compiler/formulas/SlidingWindows.h"
#include "compiler/frontends/tflite/ops/Table.h"

#include "llvm/Support/Endian.h"

namespace ingot::tflite {

/// The first fields of the struct, which all start with the padding.
template <size_t Count>
static std::array<int64_t, Count> fieldsOf(Node &node) {
  std::array<int64_t, Count> fields = {};
  llvm::StringRef bytes = node.definition.customOptions;
  if (node.require(bytes.size() >= Count * sizeof(int32_t), "has too few custom options"))
    for (auto [index, field] : llvm::enumerate(fields))
      field = static_cast<int32_t>(llvm::support::endian::read32le(&bytes.data()[index * 4]));
  return fields;
}

/// In C, zero stands for an unknown padding.
static schema::Padding toPadding(int64_t field) { return static_cast<schema::Padding>(field - 1); }

static Tensor transposedConvolution(Node &node) {
  auto [padding, strideX, strideY] = fieldsOf<3>(node);
  Tensor x = node.input(0, 4, "input"),
         filter = transpose(node.input(1, 4, "filter"), {1, 2, 0, 3});
  // The padding is that of a convolution over the input, not over the result.
  Window window = windowOf(node, x.shape(), toPadding(padding),
                           {filter.fixedDim(0), filter.fixedDim(1)}, {strideY, strideX}, {1, 1});
  if (node.failed())
    return x;
  Shape space;
  for (int64_t axis : {0, 1})
    space.push_back((x.dim(axis + 1) - 1) * window.strides[axis] + window.sizes[axis] -
                    window.low[axis] - window.high[axis]);
  Tensor y = transposedConv(x, filter, window, 1, space);
  return y + alongAxis(node.input(2), y, -1);
}

/// The indices are floats, a tenth above the number of the tap.
static Tensors maxPoolWithArgmax(Node &node) {
  auto [padding, strideX, strideY, width, height, function] = fieldsOf<6>(node);
  Tensor x = node.input(0);
  Window window =
      windowOf(node, x.shape(), toPadding(padding), {height, width}, {strideY, strideX}, {1, 1});
  Tensor maxima = pool(Binary::Max, x, window);
  if (node.failed())
    return {};
  Tensor taps = reshape(windows(x, window, -INFINITY),
                        joined({maxima.shape().drop_back(), height * width, x.dim(3)}));
  return {clamped(maxima, static_cast<schema::ActivationFunctionType>(function)),
          cast(squeeze(firstExtreme(Binary::Max, taps, 3), 3), DType::F32) + 0.1};
}

static Tensor maxUnpool(Node &node) {
  auto [padding, strideX, strideY, width, height] = fieldsOf<5>(node);
  Tensor x = node.input(0, 4, "input"), indices = node.shaped(1, x.shape(), "indices");
  Window window = unpaddedWindow(node.builder, {height, width}, {strideY, strideX}, {1, 1});
  if (!node.require(width == strideX && height == strideY, "needs strides of its window's size"))
    return x;
  Tensor numbers = node.builder.iota(DType::I32, {product(window.sizes), 1}, 0);
  Tensor isChosen = equal(expandDims(cast(indices, DType::I32), 3), numbers);
  Tensor taps = reshape(select(isChosen, expandDims(x, 3), 0),
                        joined({x.shape().drop_back(), height, width, x.dim(3)}));
  return reshape(transpose(taps, {0, 1, 3, 2, 4, 5}),
                 {x.dim(0), x.dim(1) * height, x.dim(2) * width, x.dim(3)});
}

void addMediaPipe(Table &table) {
  table.add("Convolution2DTransposeBias", transposedConvolution);
  table.add("MaxPoolingWithArgmax2D", maxPoolWithArgmax);
  table.add("MaxUnpooling2D", maxUnpool);
}

} // namespace ingot::tflite
