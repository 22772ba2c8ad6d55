#include "compiler/formulas/Gamma.h"

#include "compiler/formulas/Common.h"

#include <numbers>

using std::numbers::pi;

namespace ingot {

/// From here on the series is accurate to about 1e-13. Smaller arguments move up by this much.
constexpr int kShift = 8;
/// The Bernoulli numbers B2, B4, ..., B12.
constexpr std::array kBernoulli = {1.0 / 6,   -1.0 / 30, 1.0 / 42,
                                   -1.0 / 30, 5.0 / 66,  -691.0 / 2730};

/// The sum of `B(n) / (divisor(n) * z^n)` over even `n`.
static Tensor series(Tensor z, double (*divisor)(double n)) {
  Tensor inverseSquare = 1 / square(z), total = z.scalar(0);
  for (size_t k = kBernoulli.size(); k > 0; --k)
    total = (total + kBernoulli[k - 1] / divisor(2 * static_cast<double>(k))) * inverseSquare;
  return total;
}

/// An angle with the sine and cosine of `pi * x` but for their sign. It is exactly zero at a pole.
static Tensor reducedAngle(Tensor x) { return pi * (x - unary(Unary::Round, x)); }

Tensor digamma(Tensor x) {
  Tensor reflects = x < 0, y = select(reflects, 1 - x, x), z = y + kShift;
  Tensor value = log(z) - 0.5 / z - series(z, [](double n) { return n; });
  for (int step = kShift - 1; step >= 0; --step)
    value = value - 1 / (y + step);
  Tensor angle = reducedAngle(select(reflects, x, 0.5));
  value = select(reflects, value - pi / unary(Unary::Tan, angle), value);
  return select((x <= 0) & equal(x, floor(x)), NAN, value);
}

/// The side of a choice that is not taken gets a harmless argument, to keep the derivative finite.
Tensor logGamma(Tensor x) {
  Tensor reflects = x < 0, y = select(reflects, 1 - x, x), isSmall = y < kShift;
  Tensor z = select(isSmall, y + kShift, y), small = select(isSmall, y, 1), rising = small;
  for (int step = 1; step < kShift; ++step)
    rising = rising * (small + step);
  Tensor value = (z - 0.5) * (log(z) - 1) + (0.5 * std::log(2 * pi) - 0.5) +
                 z * series(z, [](double n) { return n * (n - 1); }) -
                 select(isSmall, log(rising), 0);
  Tensor sine = sin(reducedAngle(select(reflects, x, 0.5)));
  value = select(reflects, std::log(pi) - log(abs(sine)) - value, value);
  return select(isInfinite(x), INFINITY, value);
}

/// The sum of `(q + k)^-s` over all `k` from zero, for a positive `q`: the first terms one by one,
/// and the rest by Euler and Maclaurin's formula.
static Tensor powerSum(Tensor s, Tensor q) {
  constexpr int kTerms = 12;
  Tensor bases = expandDims(q, -1) + s.builder().iota(q.dtype(), {kTerms}, 0), z = q + kTerms;
  Tensor integral = pow(z, 1 - s), power = integral / z;
  Tensor correction = 0.5 * power, term = power * s / (2 * z);
  for (auto [index, bernoulli] : llvm::enumerate(kBernoulli)) {
    double n = 2 * static_cast<double>(index + 1);
    correction = correction + bernoulli * term;
    term = term * (s + (n - 1)) / z * (s + n) / z / ((n + 1) * (n + 2));
  }
  return reduceAway(Binary::Add, pow(bases, -expandDims(s, -1)), -1) + integral / (s - 1) +
         select(power > 0, correction, 0);
}

Tensor zeta(Tensor s, Tensor q) {
  s = stopGradient(s);
  // The terms with a negative base are a difference of two more such sums.
  Tensor isNegative = q < 0, fraction = select(isNegative, q - floor(q), 0.5);
  Tensor starts =
      stack({select(isNegative, fraction, q), 1 - fraction, select(isNegative, 1 - q, 0.5)}, -1);
  Tensor sums = powerSum(expandDims(s, -1), starts);
  Tensor mirrored = sliceAt(sums, -1, 1) - sliceAt(sums, -1, 2), isEven = equal(s % 2, 0);
  Tensor value = sliceAt(sums, -1, 0) + select(isNegative, select(isEven, mirrored, -mirrored), 0);
  value = select((q <= 0) & equal(q, floor(q)), select(isEven, INFINITY, s.scalar(NAN)), value);
  value = select((s < 1) | (isNegative & notEqual(s, floor(s))), NAN, value);
  return select(equal(s, 1), INFINITY, value);
}

Tensor polygamma(Tensor n, Tensor x) {
  n = stopGradient(n);
  Tensor order = maximum(n, 1), magnitude = exp(logGamma(order + 1)) * zeta(order + 1, x);
  Tensor value = select(equal(n, 0), digamma(x), select(equal(n % 2, 0), -magnitude, magnitude));
  return select((n < 0) | notEqual(n, floor(n)), NAN, value);
}

} // namespace ingot
