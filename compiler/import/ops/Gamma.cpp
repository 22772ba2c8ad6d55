// The logarithm of the gamma function and its derivative, by Stirling's series.

#include "compiler/import/ops/Formulas.h"
#include "compiler/import/ops/Table.h"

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

static Tensor digamma(Tensor x) {
  Tensor reflects = x < 0, y = select(reflects, 1 - x, x), z = y + kShift;
  Tensor value = log(z) - 0.5 / z - series(z, [](double n) { return n; });
  for (int step = kShift - 1; step >= 0; --step)
    value = value - 1 / (y + step);
  Tensor angle = reducedAngle(select(reflects, x, 0.5));
  value = select(reflects, value - pi / unary(Unary::Tan, angle), value);
  return select((x <= 0) & equal(x, floor(x)), NAN, value);
}

/// The side of a choice that is not taken gets a harmless argument, to keep the derivative finite.
static Tensor logGamma(Tensor x) {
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

void addGamma(Table &table) {
  table.add("Lgamma", [](Node &node) {
    return cast(logGamma(widened(node.input(0))), node.input(0).dtype());
  });
  table.add("Digamma", [](Node &node) {
    return cast(digamma(widened(node.input(0))), node.input(0).dtype());
  });
}

} // namespace ingot
