// Builders for convolutions and pools, and for their gradients. The gradients are products and sums
// over `windows` and `overlap_add`, so they need no kernels or derivative rules of their own.

#include "dialect/Tensor.h"

namespace ingot {

/// Spatial amounts, with a zero for the batch before them and one for the channels after.
static Shape onAllAxes(Dims spatial, int64_t sign = 1) {
  Shape amounts = {0};
  for (const Dim &amount : spatial)
    amounts.push_back(sign * amount);
  amounts.push_back(0);
  return amounts;
}

static Shape withTapAxes(Dims before, const Window &window, Dims after) {
  Shape shape(before);
  llvm::append_range(shape, window.sizes);
  llvm::append_range(shape, after);
  return shape;
}

/// A negative number stays, for the op to report.
static Window withProvenPadding(Builder &builder, Window window) {
  for (Dim &amount : llvm::concat<Dim>(window.low, window.high))
    amount = amount.isFixed() ? amount : builder.notNegative(amount);
  return window;
}

static Window withTaps(Builder &builder, Window window, Dims filter) {
  Dims taps = filter.drop_back(std::min<size_t>(2, filter.size()));
  window.sizes = builder.fixed(taps, "the size of its filter");
  return withProvenPadding(builder, std::move(window));
}

/// Reports an error unless `seed` has the shape of `result`, an op that is built only to check the
/// rest of the operands.
static bool isSeedFor(Tensor &seed, Tensor result) {
  seed = conform(seed, result.shape());
  if (seed.shape() != result.shape())
    seed.builder().fail("needs a gradient of shape " + toString(result.shape()) + ", not " +
                        toString(seed.shape()));
  return !seed.builder().failed();
}

Tensor windows(Tensor x, const Window &window, Operand padding) {
  x = pad(x, padding, onAllAxes(window.low), onAllAxes(window.high));
  return x.builder().make<WindowsOp>(x.dtype(), {}, x, Ints(window.sizes), Ints(window.strides),
                                     Ints(window.dilations));
}

/// Windows that lie side by side add up to nothing but a rearrangement.
static Tensor untile(Tensor windows, int64_t rank, Dims shape) {
  IntVector order = {0};
  Shape covered = {windows.dim(0)}, rest = {0};
  for (int64_t axis = 1; axis <= rank; ++axis) {
    order.append({axis, axis + rank});
    covered.push_back(windows.dim(axis) * windows.dim(axis + rank));
    rest.push_back(shape[axis] - covered.back());
  }
  order.push_back(2 * rank + 1);
  covered.push_back(windows.dim(-1));
  rest.push_back(0);
  return pad(reshape(transpose(windows, order), covered), 0, Shape(rank + 2, 0), rest);
}

Tensor overlapAdd(Tensor windows, const Window &window, Dims shape) {
  Shape padded(shape);
  for (auto [size, low, high] : llvm::zip(padded, onAllAxes(window.low), onAllAxes(window.high)))
    size += low + high;
  Tensor sum = windows.builder().make<OverlapAddOp>(windows.dtype(), padded, windows,
                                                    Ints(window.strides), Ints(window.dilations));
  if (sum && window.sizes == window.strides && product(window.dilations) == 1)
    sum = untile(windows, window.rank(), padded);
  return pad(sum, 0, onAllAxes(window.low, -1), onAllAxes(window.high, -1));
}

Tensor conv(Tensor x, Tensor filter, const Window &geometry) {
  Window window = withProvenPadding(x.builder(), geometry);
  return x.builder().make<ConvOp>(x.dtype(), {}, x, filter, Ints(window.strides),
                                  Ints(window.dilations), window.low, window.high);
}

/// With a stride of one, the gradient is a convolution with the filter turned around.
static Tensor convolveBackwards(Tensor seed, Tensor filter, Window window, int64_t groups) {
  int64_t rank = window.rank(), in = filter.fixedDim(-2), out = filter.fixedDim(-1) / groups;
  Tensor flipped = reverse(filter, llvm::to_vector(llvm::seq(rank)));
  flipped = transpose(reshape(flipped, {product(window.sizes), in, groups, out}), {0, 3, 2, 1});
  Shape cutLow, cutHigh;
  for (int64_t axis : llvm::seq(rank)) {
    for (auto [side, cut] : {std::pair(&window.low, &cutLow), std::pair(&window.high, &cutHigh)}) {
      Dim amount = window.span(axis) - 1 - (*side)[axis];
      (*side)[axis] = maximum(amount, 0);
      cut->push_back(minimum(amount, 0));
    }
  }
  Tensor full = conv(seed, reshape(flipped, withTapAxes({}, window, {out, groups * in})), window);
  return pad(full, 0, onAllAxes(cutLow), onAllAxes(cutHigh));
}

Tensor convInputGradient(Tensor seed, Tensor filter, const Window &geometry, Dims inputShape) {
  Window window = withTaps(seed.builder(), geometry, filter.shape());
  Tensor zeros = seed.builder().full(seed.dtype(), inputShape, 0);
  if (!isSeedFor(seed, conv(zeros, filter, window)) || seed.size() == 0)
    return zeros;
  int64_t in = filter.fixedDim(-2), groups = zeros.fixedDim(-1) / in;
  int64_t out = filter.fixedDim(-1) / groups;
  Dim taps = product(window.sizes), pixels = product(seed.shape().drop_back());

  // A convolution has the input channels in its vector lanes, so it needs enough of them.
  constexpr int64_t kMinChannels = 12;
  bool depthwise = in == 1 && out == 1;
  if (product(window.strides) == 1 && (depthwise || in >= kMinChannels))
    if (Tensor turned = convolveBackwards(seed, filter, window, groups);
        turned.shape() == inputShape)
      return turned;

  Tensor weights = reshape(filter, {taps, in, groups, out}), parts;
  if (depthwise) {
    parts = reshape(seed, {pixels, 1, groups}) * reshape(weights, {taps, groups});
  } else {
    parts = matmul(transpose(reshape(seed, {pixels, groups, out}), {1, 0, 2}),
                   reshape(transpose(weights, {2, 3, 0, 1}), {groups, out, taps * in}));
    parts = transpose(reshape(parts, {groups, pixels, taps, in}), {1, 2, 0, 3});
  }
  Shape shape = withTapAxes(seed.shape().drop_back(), window, inputShape.back());
  return overlapAdd(reshape(parts, shape), window, inputShape);
}

Tensor convFilterGradient(Tensor seed, Tensor x, const Window &geometry, Dims filterShape) {
  Window window = withTaps(seed.builder(), geometry, filterShape);
  Tensor zeros = seed.builder().full(seed.dtype(), filterShape, 0);
  if (!isSeedFor(seed, conv(x, zeros, window)) || seed.size() == 0)
    return zeros;
  int64_t in = zeros.fixedDim(-2), groups = x.fixedDim(-1) / in, out = zeros.fixedDim(-1) / groups;
  Dim taps = product(window.sizes), pixels = product(seed.shape().drop_back());

  Tensor patches = reshape(windows(x, window), {pixels, taps, groups, in});
  if (in == 1 && out == 1)
    return reshape(sum(patches * reshape(seed, {pixels, 1, groups, 1}), 0), filterShape);
  Tensor products = matmul(reshape(transpose(patches, {2, 1, 3, 0}), {groups, taps * in, pixels}),
                           transpose(reshape(seed, {pixels, groups, out}), {1, 0, 2}));
  return reshape(transpose(products, {1, 0, 2}), filterShape);
}

Tensor pool(Binary combiner, Tensor x, const Window &geometry) {
  Window window = withProvenPadding(x.builder(), geometry);
  return x.builder().make<PoolOp>(x.dtype(), {}, combiner, x, Ints(window.sizes),
                                  Ints(window.strides), window.low, window.high);
}

Tensor poolGradient(Binary combiner, Tensor seed, Tensor x, const Window &geometry) {
  Builder &builder = seed.builder();
  Window window = withProvenPadding(builder, geometry);
  Tensor pooled = pool(combiner, x, window);
  if (!isSeedFor(seed, pooled))
    return pooled;
  Dim taps = product(window.sizes), pixels = product(seed.shape().drop_back());
  Shape flat = {pixels, taps, x.dim(-1)}, each = {pixels, 1, x.dim(-1)};

  Tensor parts = broadcast(reshape(seed, each), flat);
  if (combiner == Binary::Max) {
    // Padding reads as NaN, which equals no maximum.
    Tensor values = reshape(windows(x, window, isFloat(x.dtype()) ? NAN : 0), flat);
    Tensor tap = builder.iota(DType::I32, flat, 1);
    Tensor first = reduce(Binary::Min, select(equal(values, reshape(pooled, each)), tap, taps), 1);
    parts = select(equal(tap, first), parts, 0);
  }
  Shape shape = withTapAxes(seed.shape().drop_back(), window, x.dim(-1));
  return overlapAdd(reshape(parts, shape), window, x.shape());
}

} // namespace ingot
