// The matrices evaluate and interpolate polynomials at a few points and at infinity.

#include "dialect/Winograd.h"

#include "llvm/ADT/STLExtras.h"

#include <cmath>

namespace ingot {

using Row = llvm::SmallVector<double, 6>;

/// The coefficients of the polynomial whose roots are `points`, bar the one at `skipped`.
static Row withRoots(const Row &points, size_t skipped) {
  Row coefficients(points.size() + 1, 0);
  coefficients[0] = 1;
  for (auto [index, point] : llvm::enumerate(points))
    for (size_t power = points.size() + 1; index != skipped && power-- > 0;)
      coefficients[power] = (power > 0 ? coefficients[power - 1] : 0) - point * coefficients[power];
  return coefficients;
}

/// A polynomial's value at infinity stands for its leading coefficient.
static Row powersOf(const Row &points, size_t index, int64_t count) {
  Row powers(count, 0);
  if (index == points.size())
    powers.back() = 1;
  else
    for (auto [exponent, power] : llvm::enumerate(powers))
      power = std::pow(points[index], exponent);
  return powers;
}

Winograd::Winograd(int64_t tile) : output(tile) {
  // Points near the unit circle and nearly each other's reciprocals keep the rounding errors small.
  Row points = tile == 2 ? Row{0, 1, -1} : Row{0, 0.625, -0.625, 1.5, -1.5};
  for (size_t index = 0; index <= points.size(); ++index) {
    input.push_back(withRoots(points, index));
    filter.push_back(powersOf(points, index, kTaps));
    for (size_t other = 0; index < points.size() && other < points.size(); ++other)
      for (double &weight : filter.back())
        weight /= other == index ? 1 : points[index] - points[other];
    for (auto [row, power] : llvm::zip_equal(output, powersOf(points, index, tile)))
      row.push_back(power);
  }
}

} // namespace ingot
