// For formulas that use float64 only to round as a framework does. Many GPUs have none.

#ifndef INGOT_COMPILER_FORMULAS_PRECISION_H
#define INGOT_COMPILER_FORMULAS_PRECISION_H

#include "dialect/Tensor.h"

namespace ingot {

/// On a `select` that takes its first form, for `avoid-doubles` to take its second.
constexpr llvm::StringLiteral kPrefersDoublesAttr = "ingot.prefers_doubles";

/// `inDoubles`, except on a device, which gets `without`. The two must agree to rounding.
inline Tensor preferDoubles(Tensor inDoubles, Tensor without) {
  Tensor choice = select(inDoubles.builder().scalar(DType::Bool, 1), inDoubles, without);
  if (choice)
    choice.value().getDefiningOp()->setAttr(kPrefersDoublesAttr, choice.builder().getUnitAttr());
  return choice;
}

} // namespace ingot

#endif
