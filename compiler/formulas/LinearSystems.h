// Solving and factoring batches of matrices.
//
// Matrices are the last two axes of tensors of floats, and the batch axes of a system broadcast.

#ifndef INGOT_COMPILER_FORMULAS_LINEARSYSTEMS_H
#define INGOT_COMPILER_FORMULAS_LINEARSYSTEMS_H

#include "compiler/formulas/Triangles.h"

namespace ingot {

/// Solves `a x = b` by substitution, and reads only one triangle of `a`.
Tensor solveTriangular(Tensor a, Tensor b, Triangle triangle);
/// Solves `a x = b` by LU with partial pivoting. A singular `a` is an error at run time.
Tensor solve(Tensor a, Tensor b);
/// Minimises `|a x - b|^2 + ridge |x|^2` by the normal equations, which must be positive definite
/// at run time. Of many solutions it gives the shortest.
Tensor solveNormalEquations(Tensor a, Tensor b, Tensor ridge);

/// A determinant in a form that neither overflows nor vanishes.
struct LogDeterminant {
  Tensor sign, logMagnitude;
};
LogDeterminant logDeterminant(Tensor a);

/// The lower factor, which is NaN for a matrix that is not positive definite. Reads only the lower
/// triangle, but its gradient is symmetric.
Tensor cholesky(Tensor a);

} // namespace ingot

#endif
