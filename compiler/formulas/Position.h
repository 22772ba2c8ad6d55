// Indices that depend on data, but lie a known distance apart.
//
// `x[i:i + 3]` has three elements whatever `i` is. To see that, both ends are traced back through
// sums, products and concatenations to an affine form in one variable: here `1 i + 0` and `1 i +
// 3`.

#ifndef INGOT_COMPILER_FORMULAS_POSITION_H
#define INGOT_COMPILER_FORMULAS_POSITION_H

#include "dialect/SizeFinder.h"

namespace ingot {

/// An integer `scale * variable + offset`.
struct Position {
  /// An element of a vector of integers.
  static Position of(Tensor vector, int64_t index, SizeFinder &finder);

  /// Whether it follows from constants and sizes.
  bool isKnown() const { return !variable; }
  /// How much further on `other` lies, if that is known.
  std::optional<Dim> distanceTo(const Position &other) const;
  /// An `i64` scalar.
  Tensor value(Builder &builder) const;

  Dim offset = 0;
  int64_t scale = 1;
  /// Element `element` of this tensor, if the position depends on data.
  Tensor variable;
  int64_t element = 0;
};

/// Each element of a short list of integers.
llvm::SmallVector<Position, 4> positionsOf(Tensor integers, SizeFinder &finder);

} // namespace ingot

#endif
