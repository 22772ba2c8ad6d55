// Matrix products and Einstein sums.

#include "compiler/formulas/Products.h"
#include "compiler/formulas/Einsum.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"

using llvm::StringRef;

namespace ingot {

static Tensor transposedIf(bool condition, Tensor x) { return condition ? transposed(x) : x; }

Tensor matMul(Node &node) {
  return matmul(transposedIf(node.flag("transpose_a"), node.input(0, 2, "first operand")),
                transposedIf(node.flag("transpose_b"), node.input(1, 2, "second operand")));
}

static Tensor batchMatMul(Node &node) {
  auto operand = [&](int64_t index, StringRef adjoint) {
    Tensor x = node.input(index);
    return transposedIf(node.flag(adjoint), cast(x, node.typeAttr("Tout", x.dtype())));
  };
  return matmul(operand(0, "adj_x"), operand(1, "adj_y"));
}

static Tensor sparseMatMulEntry(Node &node) {
  Tensor values = node.input(1, 1, "values"),
         entries = node.shaped(0, {values.size(), 2}, "indices");
  Tensor dense = transposedIf(node.flag("adjoint_b"), node.input(3, 2, "dense operand"));
  return sparseMatmul({entries, values, node.sizes(2, 2, "shape")}, node.flag("adjoint_a"), dense);
}

void addProducts(Table &table) {
  table.add("MatMul SparseMatMul", matMul);
  table.add("BatchMatMul BatchMatMulV2 BatchMatMulV3", batchMatMul);
  table.add("SparseTensorDenseMatMul", sparseMatMulEntry);
  table.add("Einsum", [](Node &node) {
    return einsum(node.stringAttr("equation"), node.inputs(0, node.numInputs()));
  });
  table.add("Cross", [](Node &node) {
    Tensor a = node.input(0);
    return cross(a, node.shaped(1, a.shape(), "second operand"));
  });
}

} // namespace ingot
