// The parts of square matrices, which are the last two axes of a tensor.

#ifndef INGOT_COMPILER_FORMULAS_TRIANGLES_H
#define INGOT_COMPILER_FORMULAS_TRIANGLES_H

#include "dialect/Tensor.h"

namespace ingot {

enum class Triangle : uint8_t { Lower, Upper };

inline Triangle opposite(Triangle triangle) {
  return triangle == Triangle::Lower ? Triangle::Upper : Triangle::Lower;
}

/// Each element's `i32` row and column, in shapes that broadcast to `a`.
Tensor rowsOf(Tensor a);
Tensor columnsOf(Tensor a);

/// `a`, which must be square matrices, with one formula for both sizes.
Tensor squareMatrices(Tensor a);
/// Zeros outside the triangle, which includes the diagonal.
Tensor triangleOf(Tensor a, Triangle triangle);
/// The symmetric matrices that have the same triangle.
Tensor mirrored(Tensor a, Triangle triangle);
/// Of square matrices, as a row: `[batch..., 1, n]`.
Tensor diagonalRow(Tensor a);
Tensor withUnitDiagonal(Tensor a);
/// Ones on the diagonal, in `[batch..., rows, columns]`.
Tensor identityMatrices(Builder &builder, DType dtype, Dims batch, Dim rows, Dim columns);

} // namespace ingot

#endif
