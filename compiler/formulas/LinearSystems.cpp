#include "compiler/formulas/LinearSystems.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"

using llvm::ArrayRef;

namespace ingot {

static Tensor rowsOf(Tensor a) { return positionsAlong(a, -2, DType::I32); }
static Tensor columnsOf(Tensor a) { return positionsAlong(a, -1, DType::I32); }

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

Tensor identityMatrices(Builder &builder, DType dtype, Dims batch, Dim rows, Dim columns) {
  Tensor isDiagonal =
      equal(builder.iota(DType::I32, {rows, 1}, 0), builder.iota(DType::I32, columns, 0));
  return broadcast(cast(isDiagonal, dtype), joined({batch, rows, columns}));
}

/// `x`, which is `a` or `b`, with the batch axes of the system `a x = b`.
static Tensor batched(Tensor x, Tensor a, Tensor b) {
  std::optional<Shape> batch;
  if (a.rank() >= 2 && b.rank() >= 2 && possibly(equal(a.dim(-2), b.dim(-2))))
    batch = broadcastShapes(a.shape().drop_back(2), b.shape().drop_back(2));
  if (!batch)
    return a.builder().fail("cannot solve " + toString(a.shape()) + " for " + toString(b.shape()));
  x = conform(x, joined({x.shape().drop_back(2), a.dim(-2), x.dim(-1)}));
  return broadcast(x, joined({*batch, x.shape().take_back(2)}));
}

Tensor solveTriangular(Tensor a, Tensor b, Triangle triangle) {
  Tensor start = batched(b, a, b);
  // Where only a call knows whether `a` repeats, that is settled before the loop.
  if (!areFixed(a.shape()) && !a.builder().failed())
    a = batched(a, a, b);
  Dim n = a.dim(-1);
  bool isLower = triangle == Triangle::Lower;
  auto substitute = [&](Tensor round, ArrayRef<Tensor> state) -> Tensors {
    Tensor x = state[0], row = rowsOf(x), k = isLower ? round : n - 1 - round;
    Tensor column = lineAt(a, -1, k), known = lineAt(x, -2, k) / lineAt(column, -2, k);
    Tensor isOpen = isLower ? row > k : row < k;
    return {select(isOpen, x - select(isOpen, column, 0) * known, select(equal(row, k), known, x))};
  };
  return repeat(n, {start}, substitute)[0];
}

namespace {
struct Echelon {
  /// Only the upper triangle means anything.
  Tensor matrix;
  /// Minus one after an odd number of row swaps, and otherwise one.
  Tensor parity;
};
} // namespace

/// Gaussian elimination with partial pivoting. Columns past the square follow the row operations.
static Echelon eliminate(Tensor augmented) {
  auto clearColumn = [](Tensor k, ArrayRef<Tensor> state) -> Tensors {
    Tensor m = state[0], row = rowsOf(m);
    Tensor best = firstExtreme(Binary::Max, select(row >= k, abs(lineAt(m, -1, k)), -1), -2);
    best = maximum(best, k);
    Tensor pivotRow = sum(select(equal(row, best), m, 0), -2), pivot = lineAt(pivotRow, -1, k);
    m = select(equal(row, k), pivotRow, select(equal(row, best), lineAt(m, -2, k), m));
    Tensor multipliers = lineAt(m, -1, k) / select(equal(pivot, 0), 1, pivot);
    return {select(row > k, m - multipliers * pivotRow, m),
            select(equal(best, k), state[1], -state[1])};
  };
  if (augmented.builder().failed())
    return {augmented, augmented};
  Tensor even = broadcast(augmented.scalar(1), joined({augmented.shape().drop_back(2), 1, 1}));
  Tensors state = repeat(augmented.dim(-2), {augmented, even}, clearColumn);
  return {state[0], state[1]};
}

Tensor solve(Tensor a, Tensor b) {
  Dim n = a.dim(-1);
  Tensor both = eliminate(concat({batched(a, a, b), batched(b, a, b)}, -1)).matrix;
  Tensor upper = sliceAxis(both, -1, 0, n);
  a.builder().check(notEqual(diagonalRow(upper), 0), "has a matrix that is not invertible");
  return solveTriangular(upper, sliceAxis(both, -1, n, b.dim(-1)), Triangle::Upper);
}

LogDeterminant logDeterminant(Tensor a) {
  auto [upper, parity] = eliminate(a);
  Tensor pivots = diagonalRow(upper);
  return {squeeze(parity * reduce(Binary::Mul, sign(pivots), -1), {-2, -1}),
          reduceAway(Binary::Add, log(abs(pivots)), {-2, -1})};
}

Tensor cholesky(Tensor a) {
  auto factorColumn = [](Tensor k, ArrayRef<Tensor> state) -> Tensors {
    Tensor rest = state[0], column = lineAt(rest, -1, k), pivot = lineAt(column, -2, k);
    column = select(rowsOf(rest) >= k, column, 0) / sqrt(pivot);
    return {select(columnsOf(rest) > k, rest - column * transposed(column),
                   select(equal(columnsOf(rest), k), column, rest)),
            state[1] | (pivot <= 0)};
  };
  a = surrogate(a, 0.5 * (a + transposed(a)));
  if (a.builder().failed())
    return a;
  Tensor isIndefinite = a.builder().full(DType::Bool, joined({a.shape().drop_back(2), 1, 1}), 0);
  Tensors state = repeat(a.dim(-1), {a, isIndefinite}, factorColumn);
  return triangleOf(state[0] * select(state[1], NAN, a.scalar(1)), Triangle::Lower);
}

Tensor solveNormalEquations(Tensor a, Tensor b, Tensor ridge) {
  auto solveGram = [&](Tensor gram, Tensor right) {
    Dim n = gram.dim(-1);
    Tensor lower = cholesky(gram + ridge * identityMatrices(a.builder(), a.dtype(), {}, n, n));
    a.builder().check(~isNan(diagonalRow(lower)) | isNan(sum(diagonalRow(gram), -1)),
                      "has a matrix that is rank deficient or ill-conditioned");
    return solveTriangular(transposed(lower), solveTriangular(lower, right, Triangle::Lower),
                           Triangle::Upper);
  };
  return branchBySize(
      a.builder(), a.dim(-2) >= a.dim(-1),
      [&] { return solveGram(matmul(transposed(a), a), matmul(transposed(a), b)); },
      [&] { return matmul(transposed(a), solveGram(matmul(a, transposed(a)), b)); });
}

} // namespace ingot
