// Products, convolutions, pools, normalisations and resizing.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Convolutions.h"
#include "compiler/formulas/Interpolation.h"
#include "compiler/formulas/Limits.h"
#include "compiler/formulas/Normalization.h"
#include "compiler/formulas/Pooling.h"
#include "compiler/formulas/Resizing.h"
#include "compiler/formulas/SlidingWindows.h"
#include "compiler/frontends/tflite/Quantization.h"
#include "compiler/frontends/tflite/ops/Table.h"

using llvm::Twine;

namespace ingot::tflite {

using schema::Padding;

Window windowOf(Node &node, Dims input, Padding padding, Ints sizes, Ints strides, Ints dilations) {
  Window window = unpaddedWindow(node.builder, sizes, strides, dilations);
  node.require(padding == Padding::SAME || padding == Padding::VALID, "has an unknown padding");
  node.require(input.size() == sizes.size() + 2,
               "needs " + Twine(sizes.size() + 2) + " axes, not " + toString(input));
  if (node.failed() || padding == Padding::VALID)
    return window;
  return withSamePadding(window, input.drop_front().drop_back());
}

/// The bias in input `bias`, for the product of input `operand` and the weights in input 1. LiteRT
/// adds an integer bias to the integer sums, whatever scale the file gives it.
static Tensor biasOf(Node &node, int64_t operand, int64_t bias, Tensor like) {
  const auto &inputs = node.definition.inputs;
  if (node.failed() || !node.hasInput(bias) || !isInteger(node.stored(bias).dtype()) ||
      !isQuantized(*inputs[operand]) || !isQuantized(*inputs[1]))
    return node.weights(bias, like);
  auto scaleOf = [&](int64_t index) {
    Tensor levels = node.stored(index);
    return flattened(parametersOf(levels, levels.dtype(), *inputs[index]).scale);
  };
  Tensor steps = flattened(node.stored(bias));
  return dequantizeAffine(steps, {scaleOf(operand) * scaleOf(1), steps.scalar(0)});
}

/// Adds the bias, if that is there, and applies the fused activation.
static Tensor finish(Node &node, Tensor y, int64_t operand, int64_t bias,
                     schema::ActivationFunctionType function) {
  if (Tensor terms = biasOf(node, operand, bias, y))
    y = y + alongAxis(flattened(terms), y, -1);
  return clamped(y, function);
}

/// Input 1, in the type of `x`.
static Tensor filterOf(Node &node, Tensor x, int64_t rank) {
  Tensor filter = node.hasInput(1) ? node.weights(1, x) : node.input(1);
  if (filter.rank() != rank)
    return node.fail("needs " + Twine(rank) + " axes in its weights, not " +
                     toString(filter.shape()));
  return filter;
}

static Tensor fullyConnected(Node &node) {
  const auto &options = node.options<schema::FullyConnectedOptions>();
  node.require(options.weights_format() == 0, "has shuffled weights, which ingot does not read");
  Tensor x = node.input(0), weights = filterOf(node, x, 2);
  if (!options.keep_num_dims() || x.rank() == 1) {
    bool hasRows = x.rank() > 1 && x.dim(-1) == weights.dim(1);
    x = reshape(x, {hasRows ? product(x.shape().drop_back()) : -1, weights.dim(1)});
  }
  x = node.operandFor(1, x, -1, options.asymmetric_quantize_inputs());
  Tensor y =
      finish(node, matmul(x, transposed(weights)), 0, 2, options.fused_activation_function());
  return options.keep_num_dims() && node.stored(0).rank() == 1 ? flattened(y) : y;
}

static Tensor batchMatMul(Node &node) {
  const auto &options = node.options<schema::BatchMatMulOptions>();
  auto operand = [&](int64_t index, bool isAdjoint) {
    Tensor x = node.input(index);
    // Plain integers are summed in the type of the result.
    x = isInteger(x.dtype()) ? cast(x, node.outputType()) : x;
    return isAdjoint ? transposed(x) : x;
  };
  Tensor lhs =
      node.operandFor(1, operand(0, options.adj_x()), -1, options.asymmetric_quantize_inputs());
  return matmul(lhs, operand(1, options.adj_y()));
}

template <typename Options>
static IntVector stridesOf(const Options &options) {
  if constexpr (requires { options.stride_d(); })
    return {options.stride_d(), options.stride_h(), options.stride_w()};
  else
    return {options.stride_h(), options.stride_w()};
}

template <typename Options>
static IntVector dilationsOf(const Options &options) {
  if constexpr (requires { options.dilation_d_factor(); })
    return {options.dilation_d_factor(), options.dilation_h_factor(), options.dilation_w_factor()};
  else if constexpr (requires { options.dilation_h_factor(); })
    return {options.dilation_h_factor(), options.dilation_w_factor()};
  else
    return {1, 1};
}

/// For a filter whose first axes are its taps.
template <typename Options>
static Window windowOf(Node &node, Dims input, Tensor filter) {
  const auto &options = node.options<Options>();
  IntVector strides = stridesOf(options), taps;
  for (size_t axis : llvm::seq(strides.size()))
    taps.push_back(filter.fixedDim(axis));
  return windowOf(node, input, options.padding(), taps, strides, dilationsOf(options));
}

/// The file's filter has the axes `[taps..., in, out]` in the places `Order`.
template <typename Options, int64_t... Order>
static Tensor convolution(Node &node) {
  Tensor x = node.input(0), filter = transpose(filterOf(node, x, sizeof...(Order)), {Order...});
  if (node.failed())
    return x;
  // The options do not say how each image is rounded: LiteRT's kernels go by the filter.
  bool isAsymmetric = node.op().starts_with("DEPTHWISE") || filter.dim(-2) != x.dim(-1) ||
                      hasChannelScales(*node.definition.inputs[1]);
  x = node.operandFor(1, x, axesBetween(1, x.rank()), isAsymmetric);
  Tensor y = conv(x, filter, windowOf<Options>(node, x.shape(), filter));
  return finish(node, y, 0, 2, node.options<Options>().fused_activation_function());
}

/// Its filter has the axes `[taps..., out, in]` in the places `Order`.
template <typename Options, int64_t... Order>
static Tensor transposedConvolution(Node &node) {
  Tensor x = node.input(2), filter = transpose(filterOf(node, x, sizeof...(Order)), {Order...});
  Shape shape = node.sizes(0, sizeof...(Order), "output shape");
  Window window = windowOf<Options>(node, shape, filter);
  if (node.failed())
    return x;
  x = node.operandFor(1, x, axesBetween(1, x.rank()), /*isAsymmetric=*/true);
  Tensor y = transposedConv(x, filter, window, 1, Dims(shape).drop_front().drop_back());
  return finish(node, y, 2, 3, node.options<Options>().fused_activation_function());
}

template <Tensor (*Function)(Tensor, const Window &)>
static Tensor poolBy(Node &node) {
  const auto &options = node.options<schema::Pool2DOptions>();
  Tensor x = node.input(0);
  Window window =
      windowOf(node, x.shape(), options.padding(),
               {options.filter_height(), options.filter_width()}, stridesOf(options), {1, 1});
  return clamped(Function(x, window), options.fused_activation_function());
}

static Tensor maxPool(Tensor x, const Window &window) { return pool(Binary::Max, x, window); }
static Tensor l2Pool(Tensor x, const Window &window) {
  return sqrt(averagePool(square(x), window));
}

static Tensor l2Normalization(Node &node) {
  constexpr double kLeastNorm = 1e-6;
  Tensor x = node.input(0), norm = sqrt(maximum(sum(square(x), -1), kLeastNorm * kLeastNorm));
  return clamped(x / norm, node.options<schema::L2NormOptions>().fused_activation_function());
}

static Tensor localResponse(Node &node) {
  const auto &options = node.options<schema::LocalResponseNormalizationOptions>();
  Tensor x = node.input(0, 4, "input");
  int64_t radius = std::min<int64_t>(options.radius(), x.dim(3).highest());
  if (!node.require(radius >= 0 && radius <= kMaxOutputs,
                    "cannot have the radius " + Twine(radius)))
    return x;
  return localResponseNorm(x, {radius, options.bias(), options.alpha(), options.beta()});
}

/// LiteRT's kernel for signed integers has ten bits for the fraction of its step. The error adds up
/// along an axis, to a part of a pixel that shows in the result.
static Tensor resizeInFixedPoint(Tensor x, Dims size, ResizeCoordinates coordinates) {
  constexpr int64_t kOne = 1 << 10;
  for (int64_t axis : llvm::seq(1, canResize(x, size) ? 3 : 1)) {
    const Dim &count = size[axis - 1];
    Dim ends = coordinates == ResizeCoordinates::AlignCorners ? (count > 1).indicator() : 0;
    Dim step = ((x.dim(axis) - ends) * kOne + (count - ends) / 2) / (count - ends);
    Dim first = coordinates == ResizeCoordinates::HalfPixel ? step / 2 - kOne / 2 : 0;
    Tensor positions = x.builder().iota(DType::I64, count, 0) * step + first;
    x = interpolateAt(x, axis, cast(positions, x.dtype()) / static_cast<double>(kOne), {});
  }
  return x;
}

template <typename Options, ResizeMethod Method>
static Tensor resizeBy(Node &node) {
  const auto &options = node.options<Options>();
  node.require(!options.align_corners() || !options.half_pixel_centers(),
               "cannot have both align_corners and half_pixel_centers");
  ResizeCoordinates coordinates = options.align_corners()        ? ResizeCoordinates::AlignCorners
                                  : options.half_pixel_centers() ? ResizeCoordinates::HalfPixel
                                                                 : ResizeCoordinates::Asymmetric;
  Shape size = node.sizes(1, 2, "size");
  if (Method == ResizeMethod::Nearest)
    return resize(node.stored(0), size, {Method, coordinates});
  Tensor x = node.input(0), real = isFloat(x.dtype()) ? x : cast(x, DType::F32);
  Tensor y = isSigned(node.outputType()) ? resizeInFixedPoint(real, size, coordinates)
                                         : resize(real, size, {Method, coordinates});
  return isFloat(x.dtype()) ? y : cast(floor(y + 0.5), x.dtype());
}

void addLayers(Table &table) {
  table.add("FULLY_CONNECTED", fullyConnected);
  table.add("BATCH_MATMUL", batchMatMul);
  table.add("CONV_2D", convolution<schema::Conv2DOptions, 1, 2, 3, 0>);
  table.add("DEPTHWISE_CONV_2D", convolution<schema::DepthwiseConv2DOptions, 1, 2, 0, 3>);
  table.add("CONV_3D", convolution<schema::Conv3DOptions, 0, 1, 2, 3, 4>);
  table.add("TRANSPOSE_CONV", transposedConvolution<schema::TransposeConvOptions, 1, 2, 0, 3>);
  table.add("CONV_3D_TRANSPOSE", transposedConvolution<schema::Conv3DOptions, 0, 1, 2, 3, 4>);
  table.add("AVERAGE_POOL_2D", poolBy<averagePool>);
  table.add("MAX_POOL_2D", poolBy<maxPool>);
  table.add("L2_POOL_2D", poolBy<l2Pool>);
  table.add("L2_NORMALIZATION", l2Normalization);
  table.add("LOCAL_RESPONSE_NORMALIZATION", localResponse);
  table.add("RESIZE_BILINEAR", resizeBy<schema::ResizeBilinearOptions, ResizeMethod::Linear>);
  table.add("RESIZE_NEAREST_NEIGHBOR",
            resizeBy<schema::ResizeNearestNeighborOptions, ResizeMethod::Nearest>);
}

} // namespace ingot::tflite
