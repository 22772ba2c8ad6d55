// Turns sizes into the operations that the runtime evaluates, for every target alike.

#ifndef INGOT_CODEGEN_FORMULAS_H
#define INGOT_CODEGEN_FORMULAS_H

#include "dialect/Dim.h"
#include "runtime/formula.h"

#include <array>
#include <map>
#include <vector>

namespace ingot {

/// All those of a library. Each operation is stored once.
class Formulas {
public:
  Formulas() { add(0, {}); }

  /// The formula is to be evaluated at an array that holds the values of `names`.
  Formula add(const Dim &size, Dims names);
  const std::vector<SizeOperation> &operations() const { return all; }
  /// The most operations that lie within each other.
  int64_t depth() const;

private:
  Formula add(OperationKind kind, int64_t lhs, int64_t rhs = 0);

  std::vector<SizeOperation> all;
  std::map<std::array<int64_t, 3>, Formula> known;
};

/// The position of a named size among `names`.
size_t indexOfSize(const Dim &name, Dims names);

} // namespace ingot

#endif
