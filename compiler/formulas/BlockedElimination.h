// Substitution, LU and Cholesky for large matrices, with most of the work in products, as LAPACK's.
//
// A loop takes `kEliminationBlock` columns a round. How many are done is a size that it defines, so
// one copy of the code serves every round, and no product is larger than it has to be. These give
// values only: LinearSystems.cpp has their derivatives.

#ifndef INGOT_COMPILER_FORMULAS_BLOCKEDELIMINATION_H
#define INGOT_COMPILER_FORMULAS_BLOCKEDELIMINATION_H

#include "compiler/formulas/Elimination.h"

namespace ingot {

/// Deep enough for a product to near its speed. A panel's own work grows with it.
constexpr int64_t kEliminationBlock = 32;

/// Like `substitute`, but `a` must have the batch axes too.
Tensor substituteByBlocks(Tensor a, Tensor b, Triangle triangle);
LuFactors factorLuByBlocks(Tensor a);
/// The lower triangle is that of the factor, with the pivots that are not positive as they were.
Tensor factorCholeskyByBlocks(Tensor a);

/// Each matrix's rows at its own `[batch..., 1, count]` places.
Tensor takeRows(Tensor a, Tensor places);
/// `a` with `rows` at such places.
Tensor putRows(Tensor a, Tensor places, Tensor rows);

} // namespace ingot

#endif
