// The coefficients are minimax fits, which fit_coefficients.py reproduces.

#include "kernels/Math.h"

#include "kernels/Code.h"
#include "kernels/FloatParts.h"
#include "kernels/Trigonometry.h"

#include <cfloat>
#include <limits>
#include <numbers>

namespace ingot {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The first part of ln 2 has so few bits that its product with an exponent is exact.
static std::pair<Element, Element> partsOfLn2(Element like) {
  return {like.number(byPrecision(like, 0x1.63p-1, 0x1.62e42feep-1)),
          like.number(byPrecision(like, std::numbers::ln2 - 0x1.63p-1, 0x1.a39ef35793c76p-33))};
}

/// Zero for the exponent below the normal ones, and infinity for the one above.
static Element powerOfTwo(Element exponent) {
  Element one = fromBits(exponent).number(1);
  return fromBits((exponent << mantissaBits(one)) + bitsOf(one));
}

/// Beyond these, exp(x) is zero, and even half of it is infinite.
static double leastExponent(Element x) { return byPrecision(x, -104, -746); }
static double mostExponent(Element x) { return byPrecision(x, 89.5, 710.5); }

namespace {
/// exp(x) as `2^exponent * (1 + excess)`.
struct Exponential {
  Element exponent, excess;

  /// `x` must be small enough for the exponent to fit a few bits.
  explicit Exponential(Element x) {
    NearestInteger n(x, std::numbers::log2e);
    auto [high, low] = partsOfLn2(x);
    Element r = multiplyAdd(n.real, apply(Unary::Neg, low),
                            multiplyAdd(n.real, apply(Unary::Neg, high), x));
    exponent = n.integer;
    excess = multiplyAdd(
        r * r,
        polynomial(r, {0.499999996, 0.166665773, 0.0416668533, 0.00836314038, 0.0013901285},
                   {0.5, 0.1666666666666667, 0.04166666666666667, 0.008333333333326141,
                    0.0013888888888883752, 0.00019841269874800493, 2.4801587325533387e-05,
                    2.755725542574606e-06, 2.755727366132446e-07, 2.510520637411417e-08,
                    2.091467938554236e-09}),
        r);
  }
};
} // namespace

/// Divided by `2^halvings`. Scaling in two steps reaches both the denormals and infinity.
static Element exp(Element x, int halvings = 0) {
  Exponential parts(clamp(x, leastExponent(x), mostExponent(x)));
  Element half = parts.exponent >> 1, scale = powerOfTwo(half);
  return multiplyAdd(parts.excess, scale, scale) * powerOfTwo(parts.exponent - half - halvings);
}

Element expOfNegative(Element x, int halvings) {
  double least = kVanishingExponent + halvings * std::numbers::ln2;
  x = apply(Binary::Max, x, x.number(least));
  // The rounding leaves the exponent in the low bits, with its bias.
  Element rounder = x.number(0x1.8p23 + FLT_MAX_EXP - 1 - halvings);
  Element log2e = x.number(std::numbers::log2e), shifted = multiplyAdd(x, log2e, rounder);
  Element fraction = multiplyAdd(x, log2e, rounder - shifted);
  return polynomial(fraction,
                    {1, 0.693147144, 0.240223513, 0.0555050021, 0.00966624542, 0.00133335386}) *
         fromBits(bitsOf(shifted) << mantissaBits(x));
}

/// From here on, exp(-x) is lost beside one.
static double vanishingPoint(Element x) { return byPrecision(x, 20, 40); }

static Element expm1(Element x) {
  Exponential parts(clamp(x, -vanishingPoint(x), mostExponent(x) - 0.5));
  Element halfScale = powerOfTwo(parts.exponent - 1);
  Element result = multiplyAdd(parts.excess, halfScale, halfScale - 0.5) * 2;
  // Halving a denormal would lose a bit, and the sum would lose the sign of a zero.
  return select(apply(Unary::Abs, x) < std::ldexp(0.25, -mantissaBits(x)), x, result);
}

static Element sigmoid(Element x) {
  // One step of scaling does here: where exp(-x) is out of its range, the result is 0 or 1.
  Exponential parts(clamp(apply(Unary::Neg, x), -87, mostExponent(x) - 0.5));
  return 1 / multiplyAdd(parts.excess + 1, powerOfTwo(parts.exponent), x.number(1));
}

/// `log(1 + f) - f + extra`, for 1 + f between the square roots of a half and of two.
static Element logPastLinear(Element f, Element extra) {
  if (f.dtype() == DType::F32)
    return multiplyAdd(
        f * f,
        polynomial(f, {-0.499999976, 0.333333257, -0.25000785, 0.200016039, -0.166268248,
                       0.141968417, -0.131178064, 0.127733017, -0.0776119618}),
        extra);
  // log(1 + f) is 2 atanh(s), whose series is far shorter.
  Element s = f / (f + 2), z = s * s, halfSquare = 0.5 * f * f;
  Element curve = polynomial(z, {0.3333333333333335, 0.19999999999949655, 0.1428571431303169,
                                 0.11111105560224649, 0.09091445085156985, 0.07665843434319214,
                                 0.07308439459514911});
  return multiplyAdd(s, multiplyAdd(z + z, curve, halfSquare), extra) - halfSquare;
}

static Element log(Element x) {
  int shift = mantissaBits(x);
  Element denormal = x < byPrecision<double>(x, FLT_MIN, DBL_MIN);
  Element bits = bitsOf(select(denormal, x * std::ldexp(1.0, shift), x));
  // Split into 2^n * (1 + f).
  Element exponent = (bits - bitsOf(x.number(std::numbers::sqrt2 / 2))) >> shift;
  Element f = fromBits(bits - (exponent << shift)) - 1;
  // Few processors convert vectors of 64-bit integers.
  Element n = convert(convert(select(denormal, exponent - shift, exponent), DType::I32), x.dtype());
  auto [high, low] = partsOfLn2(x);
  Element result = multiplyAdd(n, high, logPastLinear(f, n * low) + f);
  Element special = select(equal(x, 0), x.number(-kInfinity), select(x < 0, x.number(NAN), x));
  return select((x > 0) & (x < kInfinity), result, special);
}

static Element log1p(Element x) {
  // The quotient makes up for the rounding of 1 + x.
  Element u = 1 + x;
  return select(equal(u, 1) | equal(u, kInfinity), x, log(u) * (x / (u - 1)));
}

static Element cosh(Element x) {
  Element half = exp(apply(Unary::Abs, x), 1);
  return half + 0.25 / half;
}

static Element sinh(Element x) {
  Element size = apply(Unary::Abs, x), t = expm1(size);
  return timesSignOf(select(size > vanishingPoint(x), exp(size, 1), 0.5 * (t + t / (t + 1))), x);
}

/// `log1p(excess)`, which nears `log(2 size)`, and is that where a square would overflow.
static Element hyperbolicArea(Element size, Element excess) {
  Element isHuge = size > 0x1p60, area = log1p(select(isHuge, size, excess));
  return select(isHuge, area + std::numbers::ln2, area);
}

static Element asinh(Element x) {
  Element size = apply(Unary::Abs, x), square = x * x;
  return timesSignOf(hyperbolicArea(size, size + square / (1 + apply(Unary::Sqrt, 1 + square))), x);
}

static Element acosh(Element x) {
  Element t = select(x < 1, x.number(NAN), x - 1);
  return hyperbolicArea(x, t + apply(Unary::Sqrt, t * (t + 2)));
}

static Element atanh(Element x) {
  Element size = apply(Unary::Abs, x);
  return timesSignOf(0.5 * log1p(2 * size / (1 - size)), x);
}

/// An odd function `x P(x^2) / Q(x^2)` that rounds to one from `limit` on.
static Element saturating(Element x, double limit, Coefficients p, Coefficients q) {
  Element size = apply(Unary::Abs, x), square = x * x, one = x.number(1);
  Element numerator = size * polynomial(square, p);
  Element ratio = apply(Binary::Min, numerator / polynomial(square, q), one);
  return timesSignOf(select(size > limit, one, ratio), x);
}

static Element tanh(Element x) {
  if (x.dtype() == DType::F64) {
    Element t = expm1(apply(Binary::Min, 2 * apply(Unary::Abs, x), x.number(vanishingPoint(x))));
    return timesSignOf(t / (t + 2), x);
  }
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
  if (x.code().target().hasMathFunctions)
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
  case Unary::Sinh:
    return sinh(x);
  case Unary::Cosh:
    return cosh(x);
  case Unary::Asinh:
    return asinh(x);
  case Unary::Acosh:
    return acosh(x);
  case Unary::Atanh:
    return atanh(x);
  case Unary::Sin:
  case Unary::Cos:
  case Unary::Tan:
    return circular(function, x);
  case Unary::Asin:
    return arcSine(x);
  case Unary::Acos:
    return arcCosine(x);
  case Unary::Atan:
    return arcTangent(x, x.number(1));
  case Unary::Erf:
    return x.dtype() == DType::F32 ? erf(x) : Element();
  case Unary::Erfc:
    return x.dtype() == DType::F32 ? erfc(x) : Element();
  default:
    return {};
  }
}

Element approximateAtan2(Element y, Element x) {
  return x.code().target().hasMathFunctions ? Element() : arcTangent(y, x);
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
