// The coefficients are near-minimax fits, which fit_coefficients.py reproduces.

#include "kernels/Trigonometry.h"

#include "kernels/Code.h"
#include "kernels/FloatParts.h"

#include <numbers>

namespace ingot {

constexpr double kHalfTurn = std::numbers::pi, kQuarterTurn = kHalfTurn / 2;

/// A quarter turn in parts, for Cody and Waite's reduction. All but the last are so short that
/// their products with the turns in an angle up to the limit are exact.
constexpr std::array kSingleQuarterTurn = {0x1.92p0, 0x1.fbp-12, 0x1.51p-22, 0x1.0bp-34,
                                           0x1.18469898cc517p-44};
constexpr std::array kDoubleQuarterTurn = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
                                           0x1.b839a252049c1p-104};
constexpr double kSingleAngleLimit = 5e4, kDoubleAngleLimit = 1.6e6;

/// For an angle that is not negative, and within the limit.
static Element circularOfModest(Unary function, Element angle) {
  NearestInteger turns(angle, 1 / kQuarterTurn);
  Element r = angle;
  for (double part : byPrecision<Coefficients>(angle, kSingleQuarterTurn, kDoubleQuarterTurn))
    r = multiplyAdd(turns.real, r.number(-part), r);
  Element z = r * r;
  Element sine = multiplyAdd(
      r * z,
      polynomial(z, {-0.16666664, 0.008332735, -0.00019584932},
                 {-0.16666666666666666, 0.008333333333330806, -0.00019841269836543094,
                  2.755731599143529e-06, -2.505110882200661e-08, 1.5916480269048027e-10}),
      r);
  Element cosine =
      polynomial(z, {1, -0.5, 0.04166665, -0.0013887559, 2.4459843e-05},
                 {1, -0.5, 0.04166666666666663, -0.0013888888888880287, 2.4801587293316418e-05,
                  -2.7557315436140146e-07, 2.0875866221528716e-09, -1.1366796315958257e-11});

  // A cosine is the sine of a quarter turn more.
  Element quadrant = function == Unary::Cos ? turns.integer + 1 : turns.integer;
  Element isEven = equal(quadrant & 1, 0), value = select(isEven, sine, cosine);
  if (function == Unary::Tan)
    return value / select(isEven, cosine, apply(Unary::Neg, sine));
  return timesSignOf(value, fromBits(quadrant << (signPosition(angle) - 1)));
}

Element circular(Unary function, Element angle) {
  Element size = apply(Unary::Abs, angle), value = circularOfModest(function, size);
  if (function != Unary::Cos)
    value = timesSignOf(value, angle);
  // The rare vector with a larger angle goes to the C library, in a loop of one round or none.
  Code &code = angle.code();
  Element isLarge = size > byPrecision(angle, kSingleAngleLimit, kDoubleAngleLimit);
  Index rounds = code.clampedIndex(convert(combineLanes(Binary::Or, isLarge), DType::I32), 2);
  return code.loop(0, rounds, {value}, [&](const Index &, const Elements &) {
    return Elements{select(isLarge, applyNatively(function, angle), value)};
  })[0];
}

namespace {
/// The arc sine of `|x|` if that is at most a half. Beyond, where the arc sine grows steep, half
/// of the arc cosine.
struct FlatArc {
  Element isSteep, arc;

  explicit FlatArc(Element x) {
    Element size = apply(Unary::Abs, x);
    isSteep = size > 0.5;
    Element z = select(isSteep, (1 - size) * 0.5, x * x);
    Element sine = select(isSteep, apply(Unary::Sqrt, z), size);
    arc =
        multiplyAdd(sine * z,
                    polynomial(z, {0.16666673, 0.07498855, 0.04500138, 0.026554542, 0.038085025},
                               {0.1666666666666665, 0.07500000000020764, 0.044642857103423646,
                                0.03038194736709848, 0.02237204763174451, 0.017355259955786323,
                                0.013929652902326633, 0.011875494382636922, 0.0078029494773533175,
                                0.01603551434914882, -0.010749050339697808, 0.028169218060881414}),
                    sine);
  }
};
} // namespace

Element arcSine(Element x) {
  auto [isSteep, arc] = FlatArc(x);
  return timesSignOf(select(isSteep, kQuarterTurn - 2 * arc, arc), x);
}

Element arcCosine(Element x) {
  auto [isSteep, arc] = FlatArc(x);
  return select(isSteep, select(x < 0, kHalfTurn - 2 * arc, 2 * arc),
                kQuarterTurn - timesSignOf(arc, x));
}

Element arcTangent(Element y, Element x) {
  // The angle is found in the first octant, and then mirrored.
  Element height = apply(Unary::Abs, y), width = apply(Unary::Abs, x), isSteep = height > width;
  Element slope = select(isSteep, width, height) / select(isSteep, height, width);
  // Two zeros and two infinities have a direction too.
  slope = select(compare(Comparison::Eq, height, width),
                 select(equal(width, 0), width, width.number(1)), slope);
  Element z = slope * slope;
  Element angle = multiplyAdd(
      slope * z,
      polynomial(z,
                 {-0.3333333, 0.1999974, -0.14278568, 0.110337645, -0.0865688, 0.06250169,
                  -0.03587154, 0.013507771, -0.0023869972},
                 {-0.3333333333333333,     0.1999999999999753,     -0.14285714285384132,
                  0.11111111093490827,     -0.09090908590891934,   0.07692298971033217,
                  -0.06666564699289104,    0.05881506877793656,    -0.052579733342841106,
                  0.04737749579527779,     -0.04260356632601652,   0.03749486812535247,
                  -0.031277189066996385,   0.023696731580048622,   -0.015535152475414177,
                  0.008368931178450162,    -0.0034958859739163094, 0.0010496035084968515,
                  -0.00019996189377901382, 1.806195461861215e-05}),
      slope);
  angle = select(isSteep, kQuarterTurn - angle, angle);
  return timesSignOf(select(bitsOf(x) < 0, kHalfTurn - angle, angle), y);
}

} // namespace ingot
