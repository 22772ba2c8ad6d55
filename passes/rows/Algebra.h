// Arithmetic on an element that is a known formula plus data: `8 * row + [0, 7]`.

#ifndef INGOT_PASSES_ROWS_ALGEBRA_H
#define INGOT_PASSES_ROWS_ALGEBRA_H

#include "passes/rows/Rows.h"

namespace ingot::rows {

/// `base` plus an unknown remainder from `low` to `high`, as far as those are known.
struct Element {
  Dim base;
  std::optional<Dim> low = 0, high = 0;
  /// The remainder, and whether this is the case that applies, are as in a batch of this row alone.
  bool isLocal = true;

  static Element unknown(bool isLocal) { return {0, std::nullopt, std::nullopt, isLocal}; }

  bool isExact() const { return low == 0 && high == 0; }
  std::optional<Dim> least() const { return low ? std::optional(base + *low) : std::nullopt; }
  std::optional<Dim> most() const { return high ? std::optional(base + *high) : std::nullopt; }
};

/// An element is one of these.
using Cases = llvm::SmallVector<Element, 1>;

/// Nothing if any part of the element is unknown.
inline std::optional<Dim> formulaOf(const Cases &cases) {
  return cases.size() == 1 && cases[0].isExact() ? std::optional(cases[0].base) : std::nullopt;
}

/// Besides a module's sizes, its formulas have names for the row and for positions within it.
class Algebra {
public:
  /// What it proves holds at the sizes where none of `extents` is zero.
  Algebra(const Facts &facts, Dims extents);

  const Dim &row() const { return ownRow; }
  /// A new name for some number below `count`.
  Dim anyBelow(const Dim &count, bool isLocal);

  bool holds(const Condition &condition) const;
  /// Whether both are known and the first is not greater.
  bool isAtMost(const std::optional<Dim> &lhs, const std::optional<Dim> &rhs) const;
  /// Whether it is as it would be in a batch of this row alone.
  bool isLocal(const Dim &formula) const;
  bool isLocal(llvm::ArrayRef<Element> cases) const;

  /// The quotient, rounded down, and the remainder.
  std::pair<Dim, Dim> divide(const Dim &dividend, const Dim &divisor) const;
  /// A formula with a new name for the remainder, if that has bounds.
  std::optional<Dim> toFormula(const Element &element);
  /// Which of its row's elements a position along an axis is, if it is in `row()`.
  std::optional<Dim> placeInRow(const Dim &position, const Dim &inner) const;

  /// On integers of 32 or 64 bits.
  Cases apply(Binary function, const Cases &lhs, const Cases &rhs);
  Cases compare(Comparison relation, const Cases &lhs, const Cases &rhs) const;
  /// The same possibilities in fewer cases.
  Cases merge(const Cases &cases) const;

private:
  Dim withPositiveSizes(const Dim &formula) const;
  Element apply(Binary function, const Element &lhs, const Element &rhs);
  Element multiply(const Element &lhs, const Element &rhs);
  Element divide(const Element &lhs, const Element &rhs, bool wantsRemainder);
  Element lesser(const Element &lhs, const Element &rhs) const;

  const Facts &facts;
  /// The sizes that may be zero, but are not here.
  llvm::StringMap<Dim> positiveSizes;
  /// The names, other than the batch, that differ in a batch of one row.
  Shape globalNames;
  Dim ownRow;
  int64_t madeNames = 0;
};

} // namespace ingot::rows

#endif
