#include "compiler/frontends/tensorflow/ops/LinearAlgebra.h"

#include "compiler/formulas/Decompositions.h"
#include "compiler/formulas/LinearSystems.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

namespace ingot {

Tensor matrixInput(Node &node, int64_t index) {
  Tensor x = node.input(index);
  node.require(x.rank() >= 2 && isFloat(x.dtype()),
               "needs matrices of floats, not " + nameOf(x.dtype()) + toString(x.shape()));
  return widened(x);
}

Tensor squareInput(Node &node) { return squareMatrices(matrixInput(node)); }

static Tensor inInputType(Node &node, Tensor result) { return cast(result, node.input(0).dtype()); }

Tensors inInputType(Node &node, Tensors results) {
  for (Tensor &result : results)
    result = inInputType(node, result);
  return results;
}

/// The matrices of a system to solve.
static Tensor coefficients(Node &node) {
  return node.flag("adjoint") ? transposed(squareInput(node)) : squareInput(node);
}

static Basis basisOf(Node &node) { return node.flag("full_matrices") ? Basis::Full : Basis::Thin; }

/// An output that was not asked for is a scalar.
static Tensor ifWanted(Node &node, llvm::StringRef flag, Tensor output) {
  return node.flag(flag, true) ? output : output.scalar(0);
}

static Tensor leastSquares(Node &node) {
  Tensor a = matrixInput(node), b = matrixInput(node, 1);
  // As in TensorFlow, only the fast way is regularised.
  return inInputType(
      node, node.flag("fast", true)
                ? solveNormalEquations(a, b, cast(node.scalar(2, "regulariser"), a.dtype()))
                : solveLeastSquares(a, b));
}

void addLinearAlgebra(Table &table) {
  table.add("MatrixSolve", [](Node &node) {
    return inInputType(node, solve(coefficients(node), matrixInput(node, 1)));
  });
  table.add("MatrixTriangularSolve", [](Node &node) {
    bool isLower = node.flag("lower", true) != node.flag("adjoint");
    return inInputType(node, solveTriangular(coefficients(node), matrixInput(node, 1),
                                             isLower ? Triangle::Lower : Triangle::Upper));
  });
  table.add("MatrixInverse", [](Node &node) {
    Tensor a = coefficients(node);
    return inInputType(
        node, solve(a, identityMatrices(node.builder, a.dtype(), {}, a.dim(-1), a.dim(-1))));
  });
  table.add("MatrixSolveLs", leastSquares);

  table.add("MatrixDeterminant", [](Node &node) {
    auto [sign, logMagnitude] = logDeterminant(squareInput(node));
    return inInputType(node, sign * exp(logMagnitude));
  });
  table.add("LogMatrixDeterminant", [](Node &node) {
    auto [sign, logMagnitude] = logDeterminant(squareInput(node));
    return inInputType(node, {sign, logMagnitude});
  });

  table.add("Cholesky", [](Node &node) { return inInputType(node, cholesky(squareInput(node))); });
  table.add("Qr", [](Node &node) {
    auto [q, r] = qr(matrixInput(node), basisOf(node));
    return inInputType(node, {q, r});
  });
  table.add("Svd", [](Node &node) {
    auto [values, u, v] = svd(matrixInput(node), basisOf(node));
    return inInputType(node,
                       {values, ifWanted(node, "compute_uv", u), ifWanted(node, "compute_uv", v)});
  });
  table.add("SelfAdjointEigV2", [](Node &node) {
    auto [values, vectors] = eigh(mirrored(squareInput(node), Triangle::Lower));
    return inInputType(node, {values, ifWanted(node, "compute_v", vectors)});
  });
}

} // namespace ingot
