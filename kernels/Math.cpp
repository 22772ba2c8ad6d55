// The coefficients are minimax fits, which fit_coefficients.py reproduces.

#include "kernels/Math.h"

#include "kernels/Code.h"

#include <limits>
#include <numbers>

namespace ingot {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr int kMantissaBits = 23, kExponentBias = 127;
/// The first part of ln 2 has so few bits that its product with an exponent is exact.
constexpr double kLn2High = 0.693359375, kLn2Low = std::numbers::ln2 - kLn2High;

static Element bitsOf(Element x) { return reinterpret(x, DType::I32); }
static Element fromBits(Element bits) { return reinterpret(bits, DType::F32); }
static Element withSignOf(Element magnitude, Element x) {
  return fromBits(bitsOf(magnitude) | (bitsOf(x) & std::numeric_limits<int32_t>::min()));
}

/// Lowest power first.
static Element polynomial(Element x, llvm::ArrayRef<double> coefficients) {
  Element sum = x.number(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = multiplyAdd(sum, x, x.number(coefficient));
  return sum;
}

namespace {
/// exp(x) as `2^exponent * (1 + excess)`.
struct Exponential {
  Element exponent, excess;

  /// `x` must be small enough for the exponent to fit a few bits.
  explicit Exponential(Element x) {
    // Adding this leaves the nearest integer in the low bits of the mantissa.
    constexpr double kRounder = 0x1.8p23;
    Element shifted = multiplyAdd(x, x.number(std::numbers::log2e), x.number(kRounder));
    Element n = shifted - kRounder;
    Element r = multiplyAdd(n, x.number(-kLn2Low), multiplyAdd(n, x.number(-kLn2High), x));
    exponent = bitsOf(shifted) - bitsOf(x.number(kRounder));
    excess = multiplyAdd(
        r * r, polynomial(r, {0.499999996, 0.166665773, 0.0416668533, 0.00836314038, 0.0013901285}),
        r);
  }
};
} // namespace

/// Zero for an exponent of -127, and infinity for 128.
static Element powerOfTwo(Element exponent) {
  return fromBits((exponent + kExponentBias) << kMantissaBits);
}

static Element exp(Element x) {
  // Beyond these the result is zero or infinite. Scaling in two steps reaches both.
  Exponential parts(clamp(x, -104, 89));
  Element half = parts.exponent >> 1, scale = powerOfTwo(half);
  return multiplyAdd(parts.excess, scale, scale) * powerOfTwo(parts.exponent - half);
}

static Element expm1(Element x) {
  Exponential parts(clamp(x, -20, 89));
  Element halfScale = powerOfTwo(parts.exponent - 1);
  Element result = multiplyAdd(parts.excess, halfScale, halfScale - 0.5) * 2;
  // Halving a denormal would lose a bit, and the sum would lose the sign of a zero.
  return select(apply(Unary::Abs, x) < 0x1p-25, x, result);
}

static Element sigmoid(Element x) {
  // One step of scaling does here: where exp(-x) is out of its range, the result is 0 or 1.
  Exponential parts(clamp(apply(Unary::Neg, x), -87, 89));
  return 1 / multiplyAdd(parts.excess + 1, powerOfTwo(parts.exponent), x.number(1));
}

static Element log(Element x) {
  Element denormal = x < std::numeric_limits<float>::min();
  Element bits = bitsOf(select(denormal, x * 0x1p23, x));
  // Split into 2^n * (1 + f), with 1 + f between the square roots of a half and of two.
  Element exponent = (bits - bitsOf(x.number(std::numbers::sqrt2 / 2))) >> kMantissaBits;
  Element f = fromBits(bits - (exponent << kMantissaBits)) - 1;
  Element n = convert(select(denormal, exponent - kMantissaBits, exponent), DType::F32);
  Element curve = polynomial(f, {-0.499999976, 0.333333257, -0.25000785, 0.200016039, -0.166268248,
                                 0.141968417, -0.131178064, 0.127733017, -0.0776119618});
  Element result = multiplyAdd(n, x.number(kLn2High), multiplyAdd(f * f, curve, n * kLn2Low) + f);
  Element special = select(equal(x, 0), x.number(-kInfinity), select(x < 0, x.number(NAN), x));
  return select((x > 0) & (x < kInfinity), result, special);
}

static Element log1p(Element x) {
  // The quotient makes up for the rounding of 1 + x.
  Element u = 1 + x;
  return select(equal(u, 1) | equal(u, kInfinity), x, log(u) * (x / (u - 1)));
}

/// An odd function `x P(x^2) / Q(x^2)` that rounds to one from `limit` on.
static Element saturating(Element x, double limit, llvm::ArrayRef<double> p,
                          llvm::ArrayRef<double> q) {
  Element size = apply(Unary::Abs, x), square = x * x, one = x.number(1);
  Element numerator = size * polynomial(square, p);
  Element ratio = apply(Binary::Min, numerator / polynomial(square, q), one);
  return withSignOf(select(size > limit, one, ratio), x);
}

static Element tanh(Element x) {
  return saturating(x, 9, {1, 0.13374475, 0.00348781085, 2.04811845e-05, 1.31775208e-08},
                    {1, 0.467077888, 0.0258473877, 0.000327291991, 7.70404516e-07});
}

static Element erf(Element x) {
  return saturating(
      x, 3.9,
      {1.12837914, 0.191551131, 0.0528755513, 0.00380819483, 0.000284688158, 2.02589821e-06},
      {1, 0.503090445, 0.114559959, 0.0150551579, 0.00117073316, 3.78317203e-05});
}

static Element erfc(Element x) {
  // From here on the result is below the normal range.
  Element size = apply(Binary::Min, apply(Unary::Abs, x), x.number(9.38));
  Element t = 1 / multiplyAdd(size, x.number(0.5), x.number(1));
  Element slow =
      t * polynomial(t, {0.282086039, 0.282381931, 0.243055774, 0.202876055, -0.0270713101,
                         0.278712099, -0.487762066, 0.28484577, -0.0591243355});
  Exponential fast(apply(Unary::Neg, size) * size);
  Element tail = multiplyAdd(fast.excess, slow, slow) * powerOfTwo(fast.exponent);
  return select(x < 0, 2 - tail, tail);
}

Element approximate(Unary function, Element x) {
  if (x.dtype() != DType::F32 || x.code().target().hasMathFunctions)
    return {};
  switch (function) {
  case Unary::Exp:
    return exp(x);
  case Unary::Expm1:
    return expm1(x);
  case Unary::Sigmoid:
    return sigmoid(x);
  case Unary::Log:
    return log(x);
  case Unary::Log1p:
    return log1p(x);
  case Unary::Tanh:
    return tanh(x);
  case Unary::Erf:
    return erf(x);
  case Unary::Erfc:
    return erfc(x);
  default:
    return {};
  }
}

Element philox(Element key, Element counterLow, Element counterHigh, Element word) {
  constexpr int kRounds = 10;
  constexpr uint32_t kMultiplier0 = 0xD2511F53, kMultiplier1 = 0xCD9E8D57;
  constexpr uint32_t kKeyStep0 = 0x9E3779B9, kKeyStep1 = 0xBB67AE85;
  auto low = [](Element wide) { return convert(wide, DType::U32); };
  auto high = [](Element wide) { return convert(wide >> 32, DType::U32); };

  Element key0 = low(key), key1 = high(key);
  std::array block = {low(counterLow), high(counterLow), low(counterHigh), high(counterHigh)};
  for (int round = 0; round < kRounds; ++round) {
    Element first = convert(block[0], DType::U64) * kMultiplier0;
    Element second = convert(block[2], DType::U64) * kMultiplier1;
    block = {high(second) ^ block[1] ^ key0, low(second), high(first) ^ block[3] ^ key1,
             low(first)};
    key0 = key0 + kKeyStep0;
    key1 = key1 + kKeyStep1;
  }
  Element even = equal(word & 1, 0);
  Element front = select(even, block[0], block[1]), back = select(even, block[2], block[3]);
  return select(equal(word & 2, 0), front, back);
}

} // namespace ingot
