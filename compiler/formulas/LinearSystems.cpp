// A small matrix is eliminated column by column, and differentiated as that is written. A large one
// is eliminated by blocks. Its gradient is a rule, made of more solutions by blocks, and only the
// derivatives of that rule go back to the columns.

#include "compiler/formulas/LinearSystems.h"

#include "compiler/formulas/BlockedElimination.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"

using llvm::ArrayRef;

namespace ingot {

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

/// A `?` batch is only there for the proof that its rows stay apart, which cannot follow blocks.
static bool goesByBlocks(Tensor a) {
  return !a.builder().failed() && a.size() != 0 && a.size().isBounded() &&
         possibly(a.dim(-1) > kEliminationBlock);
}

static Tensor withGradient(Tensor value, Tensor input, llvm::function_ref<Tensor(Tensor)> rule) {
  return customGradient(value, input,
                        [&](ArrayRef<Tensor> seeds) { return Tensors{rule(seeds[0])}; })
      .front();
}

/// For use within a rule, which cannot have itself for its own rule.
static Tensor solveLarge(Tensor a, Tensor b, Triangle triangle) {
  return surrogate(substituteByBlocks(a, b, triangle), substitute(a, b, triangle));
}

/// `x` between the inverses of an upper triangle on its left and a lower one on its right.
static Tensor divideBothSides(Tensor upper, Tensor x, Tensor lower) {
  x = solveLarge(upper, x, Triangle::Upper);
  return transposed(solveLarge(transposed(lower), transposed(x), Triangle::Upper));
}

Tensor solveTriangular(Tensor a, Tensor b, Triangle triangle) {
  Tensor start = batched(b, a, b);
  // Where only a call knows whether `a` repeats, that is settled before the loop.
  if (goesByBlocks(a) || (!areFixed(a.shape()) && !a.builder().failed()))
    a = batched(a, a, b);
  if (!goesByBlocks(a))
    return substitute(a, start, triangle);
  Tensor x = solveLarge(a, start, triangle);
  auto rule = [&](ArrayRef<Tensor> seeds) -> Tensors {
    Tensor ofRight = solveLarge(transposed(a), seeds[0], opposite(triangle));
    return {triangleOf(-matmul(ofRight, transposed(x)), triangle), ofRight};
  };
  return customGradient(x, {a, start}, rule).front();
}

static LuFactors factorLuByColumns(Tensor a, Pivoting pivoting) {
  LuFactors factors = factorLuPanel(transposed(a), pivoting, a.dim(-2));
  factors.both = transposed(factors.both);
  return factors;
}

static LuFactors factorLu(Tensor a) {
  if (!goesByBlocks(a))
    return factorLuByColumns(a, Pivoting::Partial);
  auto [values, order, parity] = factorLuByBlocks(a);
  // Pivoting again might break a near tie the other way.
  Tensor sorted = takeRows(a, order);
  Tensor both = surrogate(values, factorLuByColumns(sorted, Pivoting::None).both);
  auto rule = [&](Tensor seed) {
    Tensor lowerT = triangleOf(withUnitDiagonal(transposed(both)), Triangle::Upper);
    Tensor upperT = triangleOf(transposed(both), Triangle::Lower);
    Tensor isBelow = rowsOf(seed) > columnsOf(seed);
    Tensor middle = select(isBelow, matmul(lowerT, select(isBelow, seed, 0)),
                           matmul(select(isBelow, 0, seed), upperT));
    return divideBothSides(lowerT, middle, upperT);
  };
  return {withGradient(both, sorted, rule), order, stopGradient(parity)};
}

Tensor solve(Tensor a, Tensor b) {
  Tensor right = batched(b, a, b);
  LuFactors factors = factorLu(batched(a, a, b));
  if (a.builder().failed())
    return right;
  a.builder().check(notEqual(diagonalRow(factors.both), 0), "has a matrix that is not invertible");
  right = solveTriangular(withUnitDiagonal(factors.both), takeRows(right, factors.order),
                          Triangle::Lower);
  return solveTriangular(factors.both, right, Triangle::Upper);
}

LogDeterminant logDeterminant(Tensor a) {
  LuFactors factors = factorLu(a);
  Tensor pivots = diagonalRow(factors.both);
  return {squeeze(factors.parity * reduce(Binary::Mul, sign(pivots), -1), {-2, -1}),
          reduceAway(Binary::Add, log(abs(pivots)), {-2, -1})};
}

/// Only the lower triangle means anything.
static Tensor factorCholesky(Tensor a) {
  Tensor byColumns = transposed(factorCholeskyPanel(transposed(a)));
  if (!goesByBlocks(a))
    return byColumns;
  Tensor factor = surrogate(factorCholeskyByBlocks(a), byColumns);
  return withGradient(factor, a, [&](Tensor seed) {
    Tensor lower = triangleOf(factor, Triangle::Lower);
    Tensor middle = triangleOf(matmul(transposed(lower), seed), Triangle::Lower);
    middle = select(equal(rowsOf(middle), columnsOf(middle)), 0.5 * middle, middle);
    return divideBothSides(transposed(lower), middle, lower);
  });
}

Tensor cholesky(Tensor a) {
  a = surrogate(a, 0.5 * (a + transposed(a)));
  if (a.builder().failed())
    return a;
  Tensor factor = factorCholesky(a);
  Tensor isIndefinite = reduce(Binary::Or, diagonalRow(factor) <= 0, -1);
  return triangleOf(factor * select(isIndefinite, NAN, a.scalar(1)), Triangle::Lower);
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
