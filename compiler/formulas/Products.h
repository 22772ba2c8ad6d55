// Products that are no plain `matmul`.

#ifndef INGOT_COMPILER_FORMULAS_PRODUCTS_H
#define INGOT_COMPILER_FORMULAS_PRODUCTS_H

#include "dialect/Tensor.h"

namespace ingot {

/// As in NumPy: a vector is a row on the left and a column on the right, and that axis goes again.
Tensor matmulWithVectors(Tensor lhs, Tensor rhs);

/// A matrix in coordinate form (COO).
struct SparseMatrix {
  /// `[count, 2]` rows and columns, and the `[count]` values there.
  Tensor entries, values;
  Shape shape;
};
/// An entry outside the matrix is an error at run time.
Tensor sparseMatmul(const SparseMatrix &sparse, bool isTransposed, Tensor dense);

/// The cross product of the vectors along the last axis.
Tensor cross(Tensor a, Tensor b);

} // namespace ingot

#endif
