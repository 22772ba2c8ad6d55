#include "test/miscompiles/Generator.h"

#include <cmath>

using llvm::ArrayRef;

namespace ingot {

constexpr int kMaxDepth = 2;

Tensor GraphGenerator::pointwise(Tensor x) {
  if (oneIn(2)) {
    Tensor other = partner(x);
    if (oneIn(3))
      std::swap(x, other);
    return binary(oneOf({Binary::Add, Binary::Add, Binary::Sub, Binary::Mul, Binary::Mul,
                         Binary::Max, Binary::Min}),
                  x, other);
  }
  if (oneIn(3))
    return oneIn(2) ? unary(oneOf({Unary::Neg, Unary::Abs}), x)
                    : activation(oneOf({Activation::Relu, Activation::Relu6}), x);
  return whole ? stepwise(x) : smooth(x);
}

Tensor GraphGenerator::stepwise(Tensor x) {
  Tensor other = partner(x);
  if (!isFloat(x.dtype()) && oneIn(2))
    return squash(binary(oneOf({Binary::Div, Binary::Rem, Binary::Pow, Binary::And, Binary::Or,
                                Binary::Xor, Binary::Shl, Binary::Shr}),
                         x, other));
  if (isFloat(x.dtype()) && oneIn(3))
    return unary(oneOf({Unary::Floor, Unary::Ceil, Unary::Round, Unary::Sign}), x / 2);
  if (x.rank() > 0 && oneIn(8))
    return x + cast(builder.iota(DType::I32, x.shape(), anyAxis(x)) % 5, x.dtype());
  Tensor truth = compare(static_cast<Comparison>(between(0, 5)), x, other);
  if (x.rank() > 0 && oneIn(6))
    truth = reduce(oneOf({Binary::And, Binary::Or}), truth, anyAxis(x));
  return oneIn(4) ? cast(truth, x.dtype()) : select(truth, partner(x), x);
}

Tensor GraphGenerator::smooth(Tensor x) {
  switch (between(0, 5)) {
  case 0:
    return activation(oneOf({Activation::Elu, Activation::Selu, Activation::Softplus}), x);
  case 1:
    return leakyRelu(x, oneOf({0.2, -0.5}));
  case 2:
    return partner(x) / (1 + pow(x, 2));
  case 3:
    return unary(oneOf({Unary::Log, Unary::Sqrt, Unary::Rsqrt}), 1 + x * x);
  case 4:
    return unary(oneOf({Unary::Exp, Unary::Sin, Unary::Cos}), squash(x));
  default:
    return unary(oneOf({Unary::Tanh, Unary::Sigmoid, Unary::Erf, Unary::Atan}), x);
  }
}

Tensor GraphGenerator::retype(Tensor x) {
  if (!whole || oneIn(2))
    return cast(asFloat(x), oneOf({DType::F32, DType::F64}));

  Tensor integers =
      cast(x, oneOf({DType::I32, DType::I32, DType::I64, DType::I16, DType::I8, DType::U8}));
  return squash(integers);
}

Tensor GraphGenerator::inHalf(Tensor x) {
  if (!whole)
    return x;
  Step step =
      oneOf<Step>({&GraphGenerator::pointwise, &GraphGenerator::view, &GraphGenerator::join,
                   &GraphGenerator::index, &GraphGenerator::multiply, &GraphGenerator::convolve});
  DType half = oneOf({DType::F16, DType::BF16});
  return stopGradient(cast((this->*step)(cast(squash(x), half)), DType::F32));
}

Tensor GraphGenerator::irregular(Tensor x) {
  if (!whole || x.rank() == 0)
    return x;
  if (oneIn(3)) {
    Tensor position = builder.iota(DType::U64, x.shape(), anyAxis(x));
    Tensor bits = philox(leaf(DType::U64, {}), position / 4, leaf(DType::U64, {}), position % 4);
    return x + cast(bits % 3, x.dtype());
  }
  if (oneIn(2) || !isFloat(x.dtype())) {
    builder.check(~(squash(x) > 5), "is out of range");
    return x;
  }
  isFinite = false;
  Tensor isHit = equal(leaf(DType::I32, x.shape()) * leaf(DType::I32, x.shape()), 9);
  return select(isHit, oneOf<double>({NAN, INFINITY, -INFINITY}), x);
}

Tensor GraphGenerator::view(Tensor x) {
  switch (between(0, 6)) {
  case 0:
    return anyTranspose(*this, x);
  case 1: {
    x = x.rank() < 5 ? expandDims(x, between(0, x.rank())) : x;
    Shape shape(x.shape());
    for (Dim &size : shape)
      size = size == 1 && extentOf(shape) < maxSize / 8 && oneIn(2) ? anySize() : size;
    return broadcast(x, shape);
  }
  case 2:
    return reshape(x, refactor(*this, x.shape(), between(1, 4)));
  case 3:
    return chainOfViews(*this, x);
  case 4:
    return x.rank() > 0 && x.rank() < 5 ? anySplit(*this, x) : x;
  default:
    return anySlice(*this, x);
  }
}

Tensor GraphGenerator::join(Tensor x) {
  if (x.rank() == 0)
    return x;
  if (oneIn(2)) {
    auto amounts = [&](int64_t odds) {
      return llvm::map_to_vector<6>(x.shape(),
                                    [&](const Dim &) { return oneIn(odds) ? between(1, 3) : 0; });
    };
    Tensor value = oneIn(2) ? x.scalar(0) : leaf(x.dtype(), {});
    Shape low = toShape(amounts(3)), high = toShape(amounts(3));
    if (hasSizes && oneIn(3))
      (oneIn(2) ? low : high)[anyAxis(x)] = oneIn(2) ? anyOf(names) : anyOf(names) % 4;
    return pad(x, value, low, high, amounts(8));
  }
  int64_t axis = anyAxis(x);
  Tensors inputs = {x};
  for (int64_t more = oneOf({1, 1, 2, 3, 9}); more > 0; --more) {
    Shape shape(x.shape());
    shape[axis] = oneIn(2) ? shape[axis] : between(0, 5);
    if (Shape wider = shape; hasSizes && oneIn(3)) {
      wider[axis] = anyOf(names);
      shape = isTooLarge(wider) ? shape : wider;
    }
    inputs.insert(inputs.begin() + between(0, std::ssize(inputs)), exactly(x.dtype(), shape));
  }
  return concat(inputs, axis);
}

Tensor GraphGenerator::index(Tensor x) {
  if (x.rank() == 0 || x.size() == 0)
    return x;
  int64_t axis = anyAxis(x);
  if (oneIn(2)) {
    Dim count = hasSizes && oneIn(2) ? anyOf(names) : between(1, 12);
    Tensor where = indices(refactor(*this, count, x.rank() < 4 ? between(1, 2) : 1));
    Tensor picked = gather(x, where, axis);
    if (oneIn(2) || isTooLarge(picked.shape()))
      return picked;
    return scatter(x, where, exactly(x.dtype(), picked.shape()), axis,
                   oneOf<std::optional<Binary>>({std::nullopt, Binary::Add, Binary::Max}));
  }
  Shape block(x.shape());
  Tensors starts;
  for (Dim &size : block) {
    // A number may not fit at every size.
    if (oneIn(2))
      size = oneIn(3) ? between(1, std::clamp<int64_t>(size.lowest() + 1, 1, size.highest()))
                      : anyPartOf(*this, size);
    starts.push_back(counter && oneIn(2) ? counter : indices({}));
  }
  return oneIn(2) ? dynamicSlice(x, starts, block)
                  : updateSlice(x, exactly(x.dtype(), block), starts);
}

Tensor GraphGenerator::combine(Tensor x) {
  if (x.rank() == 0)
    return x;
  if (oneIn(8)) {
    int64_t axis = anyAxis(x), kind = between(0, 3);
    return squash(scan(Binary::Add, x, axis, kind % 2 == 1, kind / 2 == 1));
  }
  if (oneIn(5) && !whole)
    return oneIn(2) ? softmax(x) : logSoftmax(x);
  if (oneIn(8) && whole)
    return squash(topK(x, oneIn(4) ? x.dim(-1) : anyPartOf(*this, x.dim(-1))));
  IntVector axes = {oneIn(2) ? x.rank() - 1 : anyAxis(x)};
  while (oneIn(3))
    axes.push_back(anyAxis(x));
  Binary combiner = oneIn(2) ? Binary::Add : oneOf({Binary::Max, Binary::Min});
  Tensor reduced = finite(combiner, reduce(combiner, x, axes), x);
  if (combiner == Binary::Add && extentOf(x.shape()) > extentOf(reduced.shape()) * 16)
    reduced = squash(whole ? reduced : reduced / 16);
  return oneIn(2) ? x - reduced : reduced;
}

Tensor GraphGenerator::finite(Binary combiner, Tensor result, Tensor input) {
  if (combiner == Binary::Add || always(input.size() > 0))
    return result;
  return combiner == Binary::Min ? minimum(result, 7)
                                 : maximum(result, isUnsigned(result.dtype()) ? 0 : -7);
}

std::optional<Shape> GraphGenerator::partnerInProduct(Tensor x, bool onLeft) {
  Shape shape(oneIn(2) ? x.shape() : x.shape().take_back(2));
  shape.end()[-2] = onLeft ? x.dim(-1) : anySize();
  shape.back() = onLeft ? anySize() : x.dim(-2);
  if (isTooLarge(shape) ||
      extentOf(x.shape()) * extentOf(onLeft ? shape.back() : shape.end()[-2]) > kMaxProducts)
    return std::nullopt;
  return shape;
}

Tensor GraphGenerator::multiply(Tensor x) {
  if (x.rank() < 2)
    x = reshape(x, refactor(*this, x.shape(), 2));
  bool onLeft = !oneIn(4);
  std::optional<Shape> shape = partnerInProduct(x, onLeft);
  if (!shape)
    return x;
  Tensor other = exactly(x.dtype(), *shape);
  return onLeft ? matmul(x, other) : matmul(other, x);
}

Window GraphGenerator::anyWindow(Tensor x, bool plain, bool pools) {
  Window window;
  bool isSame = oneIn(3), isValid = oneIn(4);
  for (int64_t axis : llvm::seq(x.rank() - 2)) {
    int64_t size = plain && x.rank() < 5 ? 3 : between(1, x.rank() < 5 ? 4 : 2);
    int64_t stride = plain ? 1 : oneOf({1, 1, 2, 3});
    window.sizes.push_back(size);
    window.strides.push_back(stride);
    window.dilations.push_back(plain || pools ? 1 : oneOf({1, 1, 2}));
    Dim space = x.dim(axis + 1);
    Dim same = maximum((ceilDiv(space, stride) - 1) * stride + window.span(axis) - space, 0);
    // Every window of a pool holds an element, if there are any.
    int64_t most = isValid ? 0 : pools ? size - 1 : size;
    window.low.push_back(isSame ? same / 2 : between(0, most));
    window.high.push_back(isSame ? same - same / 2 : between(0, most));
  }
  return window;
}

Shape GraphGenerator::anyImage() {
  auto upTo = [&](int64_t least, int64_t most, int64_t odds) {
    Dim number = between(least, most);
    return hasSizes && !oneIn(odds) ? minimum(anyOf(names), 2 * most) : number;
  };
  return large ? Shape{upTo(1, 2, 2), upTo(6, 24, 4), upTo(6, 24, 4), oneOf({3, 16, 40, 64})}
               : Shape{upTo(1, 2, 2), upTo(1, 14, 4), upTo(1, 14, 4), between(1, 35)};
}

std::optional<Shape> GraphGenerator::anyFilter(Tensor x, const Window &window) {
  Dim channels = x.dim(-1);
  Dim groups = oneOf<Dim>({1, 1, channels, refactor(*this, channels, 2).front()});
  Shape taps = toShape(window.sizes);
  taps.append({channels / groups, groups == 1 ? anyNumber() : groups * oneOf({1, 1, 2, 3})});
  // As in ResNeXt: small groups with as many outputs as inputs.
  if (Dim size = oneOf({2, 4, 8}); oneIn(3) && divides(size, channels))
    llvm::copy(Dims({size, channels}), taps.end() - 2);
  if (isTooLarge(taps) || extentOf(x.shape().drop_back()) * extentOf(taps) > kMaxProducts)
    return std::nullopt;
  return taps;
}

Tensor GraphGenerator::convolve(Tensor x) {
  bool plain = oneIn(3), pools = oneIn(3) && isFloat(x.dtype());
  bool hasChannels = x.rank() >= 3 && x.dim(-1) != 0 && (pools || x.dim(-1).isFixed());
  if (!hasChannels || (large && x.rank() != 4))
    x = feed(DType::F32, anyImage());
  Window window = anyWindow(x, plain, pools);
  if (pools) {
    Binary combiner = oneOf({Binary::Add, Binary::Max});
    return finite(combiner, ingot::pool(combiner, x, window), x);
  }
  std::optional<Shape> taps = anyFilter(x, window);
  // Winograd's method spreads NaNs, and a kernel need not multiply padding by an infinity.
  if (!taps || !isFinite)
    return x;
  // Winograd's method takes only what comes from a product.
  Dim channels = x.dim(-1), pixels = extentOf(x.shape().drop_back());
  if (plain && always(pixels * channels * channels <= kMaxProducts) && always(channels <= 64) &&
      oneIn(2))
    x = squash(matmul(x, leaf(x.dtype(), {channels, channels})));
  return conv(x, exactly(x.dtype(), *taps), window);
}

Tensor GraphGenerator::control(Tensor x) {
  if (depth == kMaxDepth)
    return x;
  Tensors values = {squash(x)};
  while (oneIn(2) && values.size() < 3)
    values.push_back(oneIn(2) ? exactly(x.dtype(), x.shape()) : pick());
  if (oneIn(2)) {
    auto branch = [&] { return growRegion(values, values); };
    values = builder.conditional(leaf(DType::I32, {}) > 0, branch, branch);
  } else {
    Tensor limit = hasSizes && oneIn(4) ? builder.integer(DType::I32, minimum(anyOf(names), 5))
                                        : leaf(DType::I32, {}) + 2;
    values.insert(values.begin(), limit.scalar(0));
    auto hasMore = [&](ArrayRef<Tensor> carried) { return carried[0] < limit; };
    values = builder.loop(values, hasMore, [&](ArrayRef<Tensor> carried) {
      Tensor outer = std::exchange(counter, carried[0]);
      Tensors next = growRegion(carried.drop_front(), carried.drop_front());
      next.insert(next.begin(), carried[0] + 1);
      counter = outer;
      return next;
    });
    values.erase(values.begin());
  }
  llvm::append_range(pool, llvm::drop_begin(values));
  return values.front();
}

Tensor GraphGenerator::derive(Tensor x) {
  Tensor wrt = anyOf(pool);
  if (whole || depth > 0)
    return x;
  bool small = extentOf(x.shape()) <= 6 && x.rank() + wrt.rank() <= 5;
  return squash(small ? jacobian(x, wrt) : gradient(x * partner(x), wrt).front());
}

Tensor GraphGenerator::useSize(Tensor x) {
  if (x.rank() == 0)
    return x;
  int64_t axis = anyAxis(x);
  Shape shape(x.shape());
  Dim size = shape[axis];
  switch (between(0, 3)) {
  case 0:
    return x + x.scalar(anySize() % 3);
  case 1:
    return whole ? select(builder.iota(DType::I32, shape, axis) < anySize() / 2, x, partner(x))
                 : x / maximum(size, 1);
  case 2:
    // The same size, by a formula that does not show it.
    shape[axis] = size / 2 + ceilDiv(size, 2);
    return conform(x, shape);
  default:
    // Only a call knows whether this is repeated.
    shape[axis] = minimum(size, 1);
    return x + leaf(x.dtype(), shape);
  }
}

Tensor GraphGenerator::filter(Tensor x) {
  if (x.rank() == 0 || x.size() == 0)
    return x;
  int64_t axis = anyAxis(x);
  Dim size = x.dim(axis);
  Tensor keys = leaf(DType::I32, size);
  // It reaches both none and all, and differs from round to round of a loop.
  Tensor threshold = counter ? leaf(DType::I32, {}) + counter : leaf(DType::I32, {});
  Tensor count = reduceAll(Binary::Add, cast(keys >= threshold, DType::I32));
  if (whole && oneIn(3))
    count = reduceAll(Binary::Add, cast(x > 1, DType::I32)) % (size + 1);
  Dim kept = builder.defineSize(count, size);
  if (!kept.isFixed())
    names.push_back(kept);
  if (oneIn(2))
    return gather(x, topK(keys, kept), axis);
  return sliceAxis(x, axis, oneIn(2) ? 0 : size - kept, kept);
}

} // namespace ingot
