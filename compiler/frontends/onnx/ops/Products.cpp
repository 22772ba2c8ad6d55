// Matrix products, Einstein sums, determinants, inverses and distances.

#include "compiler/formulas/Products.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Einsum.h"
#include "compiler/formulas/LinearSystems.h"
#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static Tensor scaled(Tensor x, double factor) {
  if (factor == 1)
    return x;
  return isFloat(x.dtype()) ? x * factor : cast(cast(x, DType::F64) * factor, x.dtype());
}

static Tensor gemm(Node &node) {
  Tensor a = node.input(0, 2, "first operand"), b = node.input(1, 2, "second operand");
  Tensor y =
      matmul(node.flag("transA") ? transposed(a) : a, node.flag("transB") ? transposed(b) : b);
  y = scaled(y, node.floatAttr("alpha", 1));
  // As in the BLAS, a beta of zero hides even a NaN.
  double beta = node.floatAttr("beta", 1);
  return node.hasInput(2) && beta != 0 ? y + broadcast(scaled(node.input(2), beta), y.shape()) : y;
}

static Tensor determinant(Node &node) {
  Tensor a = node.input(0);
  auto [sign, logMagnitude] = logDeterminant(squareMatrices(widened(a)));
  return cast(sign * exp(logMagnitude), a.dtype());
}

static Tensor inverse(Node &node) {
  Tensor a = squareMatrices(widened(node.input(0)));
  Tensor identity = identityMatrices(node.builder, a.dtype(), {}, a.dim(-1), a.dim(-1));
  return cast(solve(a, identity), node.input(0).dtype());
}

/// From each row of one matrix to each of another. A product would lose the short ones to rounding.
static Tensor distances(Node &node) {
  Tensor a = node.input(0, 2, "first operand"), b = node.input(1, 2, "second operand");
  node.require(equal(a.dim(1), b.dim(1)), "needs rows of one length");
  Tensor squares = reduceAway(Binary::Add, square(expandDims(a, 1) - b), 2);
  return node.choice("metric", {"sqeuclidean", "euclidean"}) == "euclidean" ? sqrt(squares)
                                                                            : squares;
}

void addProducts(Table &table) {
  table.add("MatMul", [](Node &node) { return matmulWithVectors(node.input(0), node.input(1)); });
  table.add("Gemm", gemm);
  table.add("Einsum", [](Node &node) {
    return einsum(node.stringAttr("equation"), node.inputs(0, node.numInputs()));
  });
  table.add("Det", determinant);
  table.add("com.microsoft.Inverse", inverse);
  table.add("com.microsoft.CDist", distances);
}

} // namespace ingot::onnx
