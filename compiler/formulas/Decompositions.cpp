#include "compiler/formulas/Decompositions.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Jacobi.h"
#include "compiler/formulas/LinearSystems.h"

using llvm::ArrayRef;

namespace ingot {

/// Gives `results`, which were computed from `stopGradient(x)`, their derivatives by `x`.
/// `tangents(results, dx)` is how they change with `x` (the Jacobian-vector product). Taking it
/// half a step along, as the midpoint rule does, makes second derivatives right too.
static Tensors withTangents(Tensor x, const Tensors &results,
                            llvm::function_ref<Tensors(ArrayRef<Tensor>, Tensor)> tangents) {
  auto moved = [&](ArrayRef<Tensor> slopeAt, Tensor dx) {
    Tensors changes = tangents(slopeAt, dx);
    for (auto [change, result] : llvm::zip(changes, results))
      change = surrogate(result, change);
    return changes;
  };
  Tensor dx = x - stopGradient(x);
  return moved(moved(results, 0.5 * dx), dx);
}

/// As in TensorFlow's gradients: zero at zero, so that repeated values give no infinity. Its huge
/// slope there is left out, since it would swamp the other terms of a second derivative.
static Tensor safeReciprocal(Tensor x) { return select(equal(x, 0), 0, x / (square(x) + 1e-20)); }

static Tensor firstColumns(Tensor x, Dim count) { return sliceAxis(x, -1, 0, count); }

/// The change of an orthogonal factor `q` whose leading columns turn among themselves by the skew
/// matrix `turn`, and move by whatever part of `drift` lies outside their span.
static Tensor basisTangent(Tensor q, Tensor turn, Tensor drift) {
  Dim rank = turn.dim(-1);
  if (rank == q.dim(-2))
    return matmul(q, turn);
  Tensor span = firstColumns(q, rank), rest = sliceAxis(q, -1, rank, q.dim(-1) - rank);
  Tensor leading = drift + matmul(span, turn - matmul(transposed(span), drift));
  if (rest.dim(-1) == 0)
    return leading;
  return concat({leading, -matmul(span, matmul(transposed(drift), rest))}, -1);
}

/// What to divide each matrix by, so that squares neither overflow nor vanish. NaN if any element
/// is not finite.
static Tensor scaleOf(Tensor a) {
  Tensor largest = reduce(Binary::Max, abs(a), {-2, -1});
  return select(largest <= 0, 1, select(isFinite(largest), largest, NAN));
}

/// Each matrix's rows in its own order, which has the shape `[batch..., rows]`.
static Tensor permuteRows(Tensor x, Tensor order) {
  if (x.size() == 0 || x.builder().failed())
    return x;
  Tensor rows = reshape(x, {product(x.shape().drop_back()), x.dim(-1)});
  return gatherByRow(rows, x.dim(-2), joined({x.shape().drop_back(2), 1}), order);
}

//===------------------------------------------------------------------------------------------===//
// QR
//===------------------------------------------------------------------------------------------===//

/// By Householder's reflections `1 - weight v v^T`, each of which clears a column.
static Qr householder(Tensor a, Basis basis) {
  Dim rows = a.dim(-2), count = minimum(rows, a.dim(-1));
  Dim width = basis == Basis::Full ? rows : count;
  auto reflect = [](Tensor x, Tensor v, Tensor weighted) { return x - weighted * sum(v * x, -2); };
  Tensor row = positionsAlong(a, -2, DType::I32), none = firstColumns(a, count).filled(0);

  Tensors state = repeat(count, {a, none, none}, [&](Tensor k, ArrayRef<Tensor> state) -> Tensors {
    Tensor column = select(row >= k, lineAt(state[0], -1, k), 0);
    column = column / scaleOf(column);
    Tensor head = lineAt(column, -2, k), tail = sum(square(select(row > k, column, 0)), -2);
    Tensor length = sqrt(square(head) + tail), image = select(head >= 0, -length, length);
    Tensor isClear = equal(tail, 0);
    Tensor v = select(isClear, 0, select(equal(row, k), 1, column / (head - image)));
    Tensor weighted = select(isClear, 0, (image - head) / image) * v;
    Tensor isCurrent = equal(positionsAlong(none, -1, DType::I32), k);
    return {reflect(state[0], v, weighted), select(isCurrent, v, state[1]),
            select(isCurrent, weighted, state[2])};
  });

  Tensor q = identityMatrices(a.builder(), a.dtype(), a.shape().drop_back(2), rows, width);
  q = repeat(count, {q}, [&](Tensor round, ArrayRef<Tensor> product) -> Tensors {
    Tensor k = count - 1 - round;
    return {reflect(product[0], lineAt(state[1], -1, k), lineAt(state[2], -1, k))};
  })[0];
  return {q, triangleOf(sliceAxis(state[0], -2, 0, width), Triangle::Upper)};
}

Qr qr(Tensor a, Basis basis) {
  Dim rank = minimum(a.dim(-2), a.dim(-1));
  auto tangents = [&](ArrayRef<Tensor> at, Tensor da) -> Tensors {
    Tensor q = firstColumns(at[0], rank), r = sliceAxis(at[1], -2, 0, rank);
    Tensor drift = transposed(solveTriangular(transposed(firstColumns(r, rank)),
                                              transposed(firstColumns(da, rank)), Triangle::Lower));
    Tensor below = triangleOf(matmul(transposed(q), drift), Triangle::Lower);
    Tensor turn = below - transposed(below);
    Tensor dr = triangleOf(matmul(transposed(q), da) - matmul(turn, r), Triangle::Upper);
    return {basisTangent(at[0], turn, drift), padAxis(dr, 0, -2, 0, at[1].dim(-2) - rank)};
  };
  if (a.builder().failed())
    return {a, a};
  auto [q, r] = householder(stopGradient(a), basis);
  Tensors results = withTangents(a, {q, r}, tangents);
  return {results[0], results[1]};
}

//===------------------------------------------------------------------------------------------===//
// Singular values and eigenvalues
//===------------------------------------------------------------------------------------------===//

/// Rotations from the right make the columns orthogonal, and their lengths are the values. A QR
/// then gives their directions, and completes the basis where columns are missing or zero.
static Svd jacobiSvd(Tensor tall, Basis basis) {
  Tensor scale = scaleOf(tall);
  auto [columns, rotation] = orthogonalizeRows(transposed(tall / scale));
  Tensor lengths = sqrt(reduceAway(Binary::Add, square(columns), -1));
  Tensor order = topK(lengths, lengths.dim(-1));
  auto [u, r] = householder(transposed(permuteRows(columns, order)), basis);
  Tensor diagonal = diagonalRow(sliceAxis(r, -2, 0, r.dim(-1)));
  Tensor signs = select(equal(diagonal, 0), 1, sign(diagonal));
  return {takeAlongLast(lengths, order) * squeeze(scale, -1), u,
          transposed(permuteRows(rotation, order)) * signs};
}

Svd svd(Tensor a, Basis basis) {
  Dim rows = a.dim(-2), columns = a.dim(-1);
  if (!always(rows >= columns) && always(rows <= columns)) {
    auto [values, u, v] = svd(transposed(a), basis);
    return {values, v, u};
  }
  auto tangents = [](ArrayRef<Tensor> at, Tensor da) -> Tensors {
    Tensor s = expandDims(at[0], -2), u = at[1], v = at[2], image = matmul(da, v);
    Tensor p = matmul(transposed(firstColumns(u, s.dim(-1))), image);
    Tensor gaps = safeReciprocal(square(s) - transposed(square(s)));
    auto turn = [&](Tensor x) { return gaps * (x + transposed(x)); };
    return {squeeze(diagonalRow(p), -2), basisTangent(u, turn(p * s), image * safeReciprocal(s)),
            matmul(v, turn(transposed(p) * s))};
  };
  a.builder().fixed(always(rows >= columns) ? Shape{columns} : Shape{rows, columns},
                    "the shorter side of its matrices");
  if (a.builder().failed())
    return {a, a, a};
  auto [values, u, v] = jacobiSvd(stopGradient(a), basis);
  Tensors results = withTangents(a, {values, u, v}, tangents);
  return {results[0], results[1], results[2]};
}

Eigensystem eigh(Tensor symmetric) {
  auto tangents = [](ArrayRef<Tensor> at, Tensor da) -> Tensors {
    Tensor values = expandDims(at[0], -2), v = at[1], p = matmul(transposed(v), matmul(da, v));
    return {squeeze(diagonalRow(p), -2),
            matmul(v, safeReciprocal(values - transposed(values)) * p)};
  };
  Tensor a = stopGradient(symmetric), scale = scaleOf(a);
  a.builder().fixed(a.dim(-1), "the size of its matrices");
  if (a.builder().failed())
    return {a, a};
  auto [diagonal, rotation] = diagonalize(a / scale);
  Tensor values = squeeze(diagonalRow(diagonal) * scale, -2), order = topK(-values, a.dim(-1));
  Tensor vectors = select(isNan(scale), NAN, transposed(permuteRows(rotation, order)));
  Tensors results = withTangents(symmetric, {takeAlongLast(values, order), vectors}, tangents);
  return {results[0], results[1]};
}

Tensor solveLeastSquares(Tensor a, Tensor b) {
  auto [values, u, v] = svd(a, Basis::Thin);
  Tensor tolerance = epsilonOf(a.dtype()) * a.scalar(maximum(a.dim(-2), a.dim(-1)));
  Tensor isNoise = values <= tolerance * reduce(Binary::Max, values, -1);
  Tensor inverses = select(isNoise, 0, 1 / select(isNoise, 1, values));
  return matmul(v, expandDims(inverses, -1) * matmul(transposed(u), b));
}

} // namespace ingot
