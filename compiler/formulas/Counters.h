// Runs the part of a loop that depends on constants alone, such as its counters.

#ifndef INGOT_COMPILER_FORMULAS_COUNTERS_H
#define INGOT_COMPILER_FORMULAS_COUNTERS_H

#include "dialect/SizeFinder.h"

namespace ingot {

/// A tensor of up to this many elements may be a shape, an index or a list of paddings.
constexpr int64_t kMaxShapeElements = 2 * kMaxRank;

inline bool mayBeShape(Tensor tensor) {
  return areFixed(tensor.shape()) && always(tensor.size() <= kMaxShapeElements) &&
         !isFloat(tensor.dtype());
}

/// For each result of the loop, its value if it is a small tensor of integers or booleans that
/// follows from constants. None does if the number of iterations does not.
llvm::SmallVector<std::optional<Array>> findFinalValues(mlir::scf::WhileOp loop, SizeFinder &sizes);

} // namespace ingot

#endif
