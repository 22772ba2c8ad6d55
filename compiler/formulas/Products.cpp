#include "compiler/formulas/Products.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensor matmulWithVectors(Tensor lhs, Tensor rhs) {
  if (rhs.rank() == 1)
    return squeeze(matmulWithVectors(lhs, expandDims(rhs, 1)), -1);
  return lhs.rank() == 1 ? squeeze(matmul(expandDims(lhs, 0), rhs), -2) : matmul(lhs, rhs);
}

/// Each entry adds a multiple of one dense row to one row of the result.
Tensor sparseMatmul(const SparseMatrix &sparse, bool isTransposed, Tensor dense) {
  Builder &builder = dense.builder();
  const auto &[entries, values, shape] = sparse;
  int64_t outer = isTransposed, inner = 1 - outer;
  require(builder, equal(shape[inner], dense.dim(0)),
          "cannot multiply " + toString(shape) + " by " + toString(dense.shape()));
  Tensor rows = gather(dense, checkedIndices(sliceAt(entries, 1, inner), dense.dim(0)), 0);
  Tensor zeros = builder.full(dense.dtype(), {shape[outer], dense.dim(1)}, 0);
  return scatter(zeros, checkedIndices(sliceAt(entries, 1, outer), zeros.dim(0)),
                 rows * expandDims(values, 1), 0, Binary::Add);
}

Tensor cross(Tensor a, Tensor b) {
  require(a.builder(), equal(a.dim(-1), 3),
          "needs a last axis of size 3, not " + toString(a.dim(-1)));
  return take(a, {1, 2, 0}, -1) * take(b, {2, 0, 1}, -1) -
         take(a, {2, 0, 1}, -1) * take(b, {1, 2, 0}, -1);
}

} // namespace ingot
