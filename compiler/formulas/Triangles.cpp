#include "compiler/formulas/Triangles.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensor rowsOf(Tensor a) { return positionsAlong(a, -2, DType::I32); }
Tensor columnsOf(Tensor a) { return positionsAlong(a, -1, DType::I32); }

static Tensor isInside(Tensor a, Triangle triangle) {
  return triangle == Triangle::Lower ? rowsOf(a) >= columnsOf(a) : rowsOf(a) <= columnsOf(a);
}

Tensor squareMatrices(Tensor a) {
  if (!require(a.builder(), equal(a.dim(-2), a.dim(-1)),
               "needs square matrices, not " + toString(a.shape())))
    return a;
  Dim side = agreedSize(a.dim(-2), a.dim(-1));
  return conform(a, joined({a.shape().drop_back(2), side, side}));
}

Tensor triangleOf(Tensor a, Triangle triangle) { return select(isInside(a, triangle), a, 0); }

Tensor mirrored(Tensor a, Triangle triangle) {
  return select(isInside(a, triangle), a, transposed(a));
}

Tensor diagonalRow(Tensor a) {
  Dim n = a.dim(-1);
  if (a.builder().failed())
    return a;
  Tensor row = reshape(a, joined({a.shape().drop_back(2), 1, n * n}));
  // Only a step that is a number makes a view.
  return n.isFixed() ? sliceAxis(row, -1, 0, n, n.value() + 1)
                     : gather(row, a.builder().iota(DType::I64, n, 0) * (n + 1), -1);
}

Tensor withUnitDiagonal(Tensor a) { return select(equal(rowsOf(a), columnsOf(a)), 1, a); }

Tensor identityMatrices(Builder &builder, DType dtype, Dims batch, Dim rows, Dim columns) {
  Tensor isDiagonal =
      equal(builder.iota(DType::I32, {rows, 1}, 0), builder.iota(DType::I32, columns, 0));
  return broadcast(cast(isDiagonal, dtype), joined({batch, rows, columns}));
}

} // namespace ingot
