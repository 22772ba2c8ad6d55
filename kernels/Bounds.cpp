#include "kernels/Bounds.h"

namespace ingot {

static bool isAtMost(const Dim &lhs, const Dim &rhs) { return lhs == rhs || always(lhs <= rhs); }

/// Of two upper bounds. `n - 1` is the better one beside `m * n - 1`, though not where `m` is zero.
static bool isTighter(const Dim &bound, const Dim &other) {
  if (bound.highest() != other.highest())
    return bound.highest() < other.highest();
  return isAtMost(bound, other);
}

Bounds Bounds::narrowed(const Bounds &known) const {
  return {min == known.min || isTighter(-min, -known.min) ? min : known.min,
          max == known.max || isTighter(max, known.max) ? max : known.max};
}

/// A formula that `size / divisor` does not exceed. Nothing divides by a size of zero, since there
/// are then no elements to find.
static Dim quotientAtMost(const Dim &size, const Dim &divisor) {
  if (divisor.isFixed())
    return size / divisor;
  auto [whole, rest] = splitMultiple(size, divisor);
  if (always(rest < 0))
    return whole - 1;
  if (always(rest <= 0) || always(rest < divisor))
    return whole;
  return whole + rest.highest() / std::max<int64_t>(divisor.lowest(), 1);
}

Bounds Bounds::dividedBy(const Dim &divisor) const {
  return Bounds{min - divisor + 1, max}.dividedExactlyBy(divisor);
}

Bounds Bounds::dividedExactlyBy(const Dim &divisor) const {
  return {-quotientAtMost(-min, divisor), quotientAtMost(max, divisor)};
}

Bounds operator+(const Bounds &lhs, const Bounds &rhs) {
  return {lhs.min + rhs.min, lhs.max + rhs.max};
}

Bounds operator*(const Bounds &bounds, const Dim &factor) {
  if (factor.lowest() >= 0)
    return {bounds.min * factor, bounds.max * factor};
  if (factor.highest() <= 0)
    return {bounds.max * factor, bounds.min * factor};
  Dim reach = Dim(bounds.magnitude()) * Bounds{factor, factor}.magnitude();
  return {-reach, reach};
}

Bounds minimum(const Bounds &lhs, const Bounds &rhs) {
  Dim least = isAtMost(lhs.min, rhs.min)   ? lhs.min
              : isAtMost(rhs.min, lhs.min) ? rhs.min
                                           : std::min(lhs.min.lowest(), rhs.min.lowest());
  return {least, isAtMost(lhs.max, rhs.max) ? lhs.max : rhs.max};
}

} // namespace ingot
