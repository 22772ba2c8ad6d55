// Networks of quantised layers, in each spelling that a frontend has for them. Every scale is a
// power of two and every sum of floats fits their 24 bits, so no result may differ at all.

#include "compiler/formulas/Common.h"
#include "dialect/Widening.h"
#include "test/miscompiles/Generator.h"

#include <cmath>

using llvm::ArrayRef;

namespace ingot {

/// The scales of one tensor are at most this power of two apart.
constexpr int64_t kScaleSpread = 2;
/// Floats hold a sum of so many steps exactly, with a bias too.
constexpr double kMaxExactSum = 1 << 23;

/// The `shape` of numbers that vary along one axis.
static Shape alongOnly(Dims shape, int64_t axis) {
  Shape sizes(shape.size(), 1);
  sizes[axis] = shape[axis];
  return sizes;
}

//===------------------------------------------------------------------------------------------===//
// Operands
//===------------------------------------------------------------------------------------------===//

Tensor GraphGenerator::anyLevels(DType dtype, Dims shape, int64_t bits) {
  if (bits == 8 * bytesOf(dtype) && oneIn(4))
    return addFeed(builder, function, dtype, shape, seed, Fill::Levels);
  Tensor all = builder.constant(randomLevels(random(), dtype, highestOf(shape), bits));
  return slice(all, Shape(shape.size(), 0), shape);
}

Tensor GraphGenerator::anyScales(Dims shape, int64_t exponent) {
  if (shape.empty() && !oneIn(8))
    return builder.scalar(DType::F32, std::exp2(exponent));
  Tensor shifts = abs(leaf(DType::I32, shape)) % (kScaleSpread + 1);
  return cast(1 << shifts, DType::F32) * std::exp2(exponent);
}

Tensor GraphGenerator::anyZeros(DType dtype, Dims shape, int64_t bits) {
  if (oneIn(2))
    return anyLevels(dtype, oneIn(2) ? shape : Dims(), bits);
  return builder.integer(dtype, isSigned(dtype) ? 0 : 1 << (bits - 1));
}

GraphGenerator::Levels GraphGenerator::anyActivations(Dims shape) {
  DType dtype =
      oneOf({DType::I8, DType::I8, DType::I8, DType::U8, DType::U8, DType::U8, DType::I16});
  Tensor levels = addFeed(builder, function, dtype, shape, seed, Fill::Levels);
  return {levels, anyScales({}, between(-4, -2)), anyZeros(dtype, {}, 8 * bytesOf(dtype))};
}

/// Seven bits leave room for the sums of pairs that some instructions saturate, and four are
/// packed.
GraphGenerator::Levels GraphGenerator::anyWeights(Dims shape, int64_t channels, int64_t exponent) {
  DType dtype = oneOf({DType::I8, DType::I8, DType::U8});
  int64_t bits = oneOf({4, 7, 8, 8});
  Shape parameters = oneIn(3) ? Shape() : alongOnly(shape, channels);
  Tensor levels;
  if (oneIn(3)) {
    Shape stored(shape);
    std::rotate(stored.begin(), stored.end() - 1, stored.end());
    levels = moveAxis(anyLevels(dtype, stored, bits), 0, -1);
  } else {
    levels = anyLevels(dtype, shape, bits);
  }
  return {levels, anyScales(parameters, exponent + 8 - bits),
          oneIn(2) ? builder.integer(dtype, isSigned(dtype) ? 0 : 1 << (bits - 1))
                   : anyZeros(dtype, parameters, bits)};
}

Tensor GraphGenerator::realOf(const Levels &x) {
  if (!oneIn(6))
    return dequantize(x.levels, x.scale, x.zero);
  return (cast(x.levels, DType::F32) - cast(x.zero, DType::F32)) * x.scale;
}

/// Most products saturate some levels, so their sums are fetched too.
GraphGenerator::Levels GraphGenerator::requantize(Tensor real, const Levels &like) {
  if (oneIn(3))
    fetched.push_back(real);
  if (oneIn(2))
    real = activation(oneOf({Activation::Relu, Activation::Relu6}), real);
  Levels y = like;
  if (depth == 0 && oneIn(2)) {
    y.scale = anyScales({}, between(-4, -2));
    y.zero = anyZeros(oneOf({DType::I8, DType::U8}), {}, 8);
  }
  DType dtype = oneIn(12) ? oneOf({DType::F16, DType::BF16}) : DType::F32;
  IntegerRange range = IntegerRange::of(y.zero.dtype());
  y.levels = quantize(cast(real, dtype), cast(y.scale, dtype), y.zero,
                      oneOf({Ties::ToEven, Ties::AwayFromZero, Ties::Up}),
                      range.low + oneOf({0, 0, 0, 1, 100}), range.high - oneOf({0, 0, 0, 100}));
  return y;
}

//===------------------------------------------------------------------------------------------===//
// Products
//===------------------------------------------------------------------------------------------===//

/// Weights that are widened for a product of floats.
Tensor GraphGenerator::narrowWeights(Dims shape, int64_t channels, int64_t exponent) {
  if (oneIn(4))
    return cast(leaf(oneOf({DType::F16, DType::BF16}), shape), DType::F32);
  Levels weights = anyWeights(shape, channels, exponent);
  int64_t summed = channels == std::ssize(shape) - 1 ? channels - 1 : channels + 1;
  Dim block = oneOf({2, 8, 16, 32});
  if (oneIn(3) || shape[summed] % block != 0)
    return realOf(weights);
  Shape blocks =
      joined({shape.take_front(summed), shape[summed] / block, 1, shape.drop_front(summed + 1)});
  Shape split = blocks;
  split[summed + 1] = block;
  auto spread = [&](Tensor numbers) { return reshape(broadcast(numbers, split), shape); };
  weights.scale = spread(anyScales(blocks, exponent));
  if (DType dtype = weights.levels.dtype(); oneIn(2))
    weights.zero = spread(anyLevels(dtype, blocks, 4));
  return realOf(weights);
}

/// `terms` is the length of a sum, and `channels` the axis of the weights that is not summed.
Tensor GraphGenerator::applyWeights(const Levels &x, Dims shape, int64_t channels, int64_t terms,
                                    llvm::function_ref<Tensor(Tensor, Tensor)> apply) {
  // Random levels then give sums that spread over the levels of the result.
  int64_t exponent = -8 - int64_t{llvm::Log2_64_Ceil(terms + 1)} / 2;
  if (terms <= kMaxExactSum / (UINT8_MAX << (kScaleSpread + 1)) && oneIn(3)) {
    Tensor small = clamp(floor(realOf(x)), -2, 2);
    Tensor y = apply(small, narrowWeights(shape, channels, exponent + 4));
    if (depth == 0 && extentOf(y.shape()) * extentOf(shape) <= kMaxProducts && oneIn(3))
      fetched.push_back(gradient(y * leaf(DType::F32, y.shape()), small).front());
    return y;
  }

  Levels weights = anyWeights(shape, channels, exponent - 8 * (bytesOf(x.levels.dtype()) - 1));
  auto magnitude = [](const Levels &of) {
    return static_cast<double>(
        (IntegerRange::of(of.levels.value()) - IntegerRange::of(of.zero.value())).magnitude());
  };
  // The scales of the weights in the places of the result that they belong to.
  Tensor scale = x.scale * (weights.scale.rank() == 0 || channels < std::ssize(shape) - 1
                                ? weights.scale
                                : reshape(weights.scale, shape.back()));
  auto bias = [&] {
    return oneIn(3) ? builder.integer(DType::I32, 0)
                    : cast(anyLevels(DType::I16, scale.shape(), 14), DType::I32);
  };
  // A scale that varies along a sum would spread its terms.
  double spread = x.scale.rank() == 0 ? 1 : 1 << kScaleSpread;
  if (magnitude(x) * magnitude(weights) * spread * static_cast<double>(terms) < kMaxExactSum &&
      !oneIn(3)) {
    Tensor y = apply(realOf(x), realOf(weights));
    return y + dequantize(bias(), scale, builder.integer(DType::I32, 0));
  }
  auto steps = [&](const Levels &of) {
    return oneIn(6) ? cast(of.levels, DType::I32) - cast(of.zero, DType::I32)
                    : widen(of.levels, DType::I32, of.zero);
  };
  Tensor left = steps(x), sums = apply(left, steps(weights));
  if (oneIn(2))
    fetched.push_back(sums);
  return dequantize(sums + bias(), scale, builder.integer(DType::I32, 0));
}

GraphGenerator::Levels GraphGenerator::multiplyLevels(const Levels &x) {
  if (x.levels.rank() < 2)
    return multiplyLevels(
        {reshape(x.levels, refactor(*this, x.levels.shape(), 2)), x.scale, x.zero});
  bool onLeft = !oneIn(5);
  std::optional<Shape> shape = partnerInProduct(x.levels, onLeft);
  if (!shape)
    return x;
  // Dynamic quantisation gives each row a range of its own.
  Levels rows = x;
  if (onLeft && oneIn(5)) {
    Shape each = joined({x.levels.shape().drop_back(), 1});
    rows.scale = anyScales(each, -4);
    rows.zero = anyZeros(x.levels.dtype(), each, 8);
  }
  auto multiply = [&] {
    return applyWeights(rows, *shape, std::ssize(*shape) - (onLeft ? 1 : 2),
                        x.levels.dim(onLeft ? -1 : -2).highest(),
                        [&](Tensor a, Tensor b) { return onLeft ? matmul(a, b) : matmul(b, a); });
  };
  // Products of one operand may be merged.
  if (oneIn(6))
    fetched.push_back(multiply());
  return requantize(multiply(), x);
}

GraphGenerator::Levels GraphGenerator::convolveLevels(const Levels &given) {
  Tensor image = given.levels;
  bool isImage = image.rank() >= 3 && image.dim(-1).isFixed() && image.dim(-1) != 0;
  Levels x = isImage && (!large || image.rank() == 4) ? given : anyActivations(anyImage());
  Window window = anyWindow(x.levels, oneIn(3), /*pools=*/false);
  std::optional<Shape> taps = anyFilter(x.levels, window);
  if (!taps)
    return x;
  bool isChannelsFirst = oneIn(4);
  if (isChannelsFirst)
    x.levels = moveAxis(x.levels, -1, 1);
  Tensor y = applyWeights(x, *taps, std::ssize(*taps) - 1, extentOf(Dims(*taps).drop_back()),
                          [&](Tensor a, Tensor filter) {
                            return conv(isChannelsFirst ? moveAxis(a, 1, -1) : a, filter, window);
                          });
  Levels result = requantize(isChannelsFirst ? moveAxis(y, -1, 1) : y, x);
  result.levels = isChannelsFirst ? moveAxis(result.levels, 1, -1) : result.levels;
  return result;
}

/// A recurrent layer, or one in a branch.
GraphGenerator::Levels GraphGenerator::repeatLevels(const Levels &x) {
  if (x.levels.rank() < 2 || isTooLarge({x.levels.dim(-1), x.levels.dim(-1)}) ||
      extentOf(x.levels.shape()) * extentOf(x.levels.dim(-1)) > kMaxProducts / 4)
    return x;
  auto next = [&](Tensor state) {
    size_t outer = fetched.size();
    ++depth;
    Tensor y = applyWeights({state, x.scale, x.zero}, {state.dim(-1), state.dim(-1)}, 1,
                            state.dim(-1).highest(), matmul);
    state = requantize(y, x).levels;
    --depth;
    fetched.truncate(outer);
    return state;
  };
  Tensor count = leaf(DType::I32, {});
  if (oneIn(3))
    return {builder.conditional(
                count > -2, [&] { return Tensors{next(x.levels)}; },
                [&] { return Tensors{x.levels}; })[0],
            x.scale, x.zero};
  Tensors carried = builder.loop(
      {count, x.levels}, [](ArrayRef<Tensor> values) { return values[0] < 3; },
      [&](ArrayRef<Tensor> values) { return Tensors{values[0] + 1, next(values[1])}; });
  return {carried[1], x.scale, x.zero};
}

//===------------------------------------------------------------------------------------------===//
// What lies between products
//===------------------------------------------------------------------------------------------===//

GraphGenerator::Levels GraphGenerator::moveLevels(const Levels &x) {
  bool onLevels = oneIn(3);
  Tensor y = onLevels ? x.levels : realOf(x);
  for (int64_t count = between(1, 2); count > 0 && !isTooLarge(y.shape()); --count) {
    if (y.rank() >= 3 && y.dim(-1) != 0 && oneIn(2))
      y = finite(Binary::Max, ingot::pool(Binary::Max, y, anyWindow(y, oneIn(3), /*pools=*/true)),
                 y);
    else if (y.rank() > 0 && !onLevels && oneIn(4))
      y = concat({y, realOf(anyActivations(y.shape()))}, anyAxis(y));
    else
      y = (this->*oneOf<Step>(
                      {&GraphGenerator::view, &GraphGenerator::join, &GraphGenerator::index}))(y);
  }
  return onLevels ? Levels{y, x.scale, x.zero} : requantize(y, x);
}

GraphGenerator::Levels GraphGenerator::combineLevels(const Levels &x) {
  Tensor real = realOf(x);
  bool isBytes = bytesOf(x.levels.dtype()) == 1;
  switch (between(0, 5)) {
  case 0: {
    // Only its levels are exact, which may come from a table.
    Tensor scale = real.scalar(1.0 / 128), y = oneIn(2) ? sigmoid(real) : tanh(real);
    return isBytes ? Levels{quantize(y, scale, x.zero), scale, x.zero} : x;
  }
  case 1:
    if (real.rank() < 3 || real.dim(-1) == 0)
      return x;
    return requantize(ingot::pool(Binary::Add, real, anyWindow(real, oneIn(3), /*pools=*/true)) / 4,
                      x);
  case 2:
    return isBytes && real.rank() > 0 && extentOf(real.shape()) < kMaxExactSum / UINT8_MAX
               ? requantize(sum(real, anyAxis(real)) / 8, x)
               : x;
  case 3: {
    Shape table = {between(1, 70), std::max<int64_t>(anyNumber(), 1)};
    Tensor rows = narrowWeights(table, 0, -4);
    return requantize(gather(rows, abs(leaf(DType::I32, anySize())) * between(1, 20), 0), x);
  }
  default: {
    Tensor other = realOf(anyActivations(real.shape().take_back(between(0, real.rank()))));
    return requantize(
        binary(oneOf({Binary::Add, Binary::Add, Binary::Sub, Binary::Mul}), real, other), x);
  }
  }
}

Tensors GraphGenerator::growQuantized() {
  using Layer = Levels (GraphGenerator::*)(const Levels &);
  Levels x = anyActivations(anyShape());
  for (int64_t count = between(2, large ? 3 : 5); count > 0 && !builder.failed(); --count) {
    Layer layer = oneOf<Layer>({&GraphGenerator::multiplyLevels, &GraphGenerator::multiplyLevels,
                                &GraphGenerator::multiplyLevels, &GraphGenerator::convolveLevels,
                                &GraphGenerator::convolveLevels, &GraphGenerator::convolveLevels,
                                &GraphGenerator::repeatLevels, &GraphGenerator::moveLevels,
                                &GraphGenerator::moveLevels, &GraphGenerator::combineLevels,
                                &GraphGenerator::combineLevels});
    size_t earlier = fetched.size();
    Levels y = (this->*layer)(x);
    if (isTooLarge(y.levels.shape())) {
      fetched.truncate(earlier);
      continue;
    }
    // Later layers may hide a wrong level, and a layer may start afresh.
    if (x.levels.value().use_empty() || oneIn(3))
      fetched.push_back(x.levels);
    x = y;
  }
  fetched.push_back(x.levels);
  return fetched;
}

} // namespace ingot
