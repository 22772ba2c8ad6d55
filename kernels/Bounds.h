// What is known of the values that an index takes.

#ifndef INGOT_KERNELS_BOUNDS_H
#define INGOT_KERNELS_BOUNDS_H

#include "dialect/Dim.h"

#include "llvm/Support/MathExtras.h"

namespace ingot {

/// Both ends are included. They are formulas, so that a counter is known to stay below `length`,
/// and not just below the largest length. They hold wherever the code that has the index runs.
struct Bounds {
  Dim min, max;

  bool within(const Dim &size) const { return always(min >= 0) && always(max < size); }
  bool within(const Bounds &other) const {
    return always(min >= other.min) && always(max <= other.max);
  }
  int64_t magnitude() const { return std::max(-min.lowest(), max.highest()); }
  bool fit32Bits() const { return llvm::isInt<32>(magnitude() + 1); }

  /// At each end the tighter of the two, or `known` where that is not clear.
  Bounds narrowed(const Bounds &known) const;
  /// Of the quotients, rounded down.
  Bounds dividedBy(const Dim &divisor) const;
  /// Of the quotients of those values that `divisor` divides.
  Bounds dividedExactlyBy(const Dim &divisor) const;
};

Bounds operator+(const Bounds &lhs, const Bounds &rhs);
Bounds operator*(const Bounds &bounds, const Dim &factor);
/// Of the lesser of two values.
Bounds minimum(const Bounds &lhs, const Bounds &rhs);

} // namespace ingot

#endif
