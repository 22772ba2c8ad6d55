// Orthogonal decompositions of batches of float32 or float64 matrices.
//
// First and second derivatives come from perturbation theory, not from the iterations. The sign of
// each singular vector and eigenvector is arbitrary, and so is the basis of a repeated value.

#ifndef INGOT_COMPILER_FORMULAS_DECOMPOSITIONS_H
#define INGOT_COMPILER_FORMULAS_DECOMPOSITIONS_H

#include "dialect/Tensor.h"

namespace ingot {

/// Whether an orthogonal factor has only the columns that the product needs, or is square.
enum class Basis : uint8_t { Thin, Full };

/// `a = q r`, with LAPACK's signs.
struct Qr {
  Tensor q, r;
};
Qr qr(Tensor a, Basis basis);

/// `a = u diag(values) v^T`, with the largest value first. The shorter side of `a` must be a plain
/// number.
struct Svd {
  Tensor values, u, v;
};
Svd svd(Tensor a, Basis basis);

/// `a = vectors diag(values) vectors^T`, with the least value first. The size of `a` must be a
/// plain number.
struct Eigensystem {
  Tensor values, vectors;
};
Eigensystem eigh(Tensor symmetric);

/// The shortest `x` that minimises `|a x - b|`, for an `a` of any rank.
Tensor solveLeastSquares(Tensor a, Tensor b);

} // namespace ingot

#endif
