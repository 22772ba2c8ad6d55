// The operands of a product by their coordinates, however they are stored.

#ifndef INGOT_KERNELS_OPENCL_OPERANDS_H
#define INGOT_KERNELS_OPENCL_OPERANDS_H

#include "kernels/opencl/Stage.h"

namespace ingot::opencl {

/// A *step* along the depth is one element of each operand, in the result's type. If both have
/// 8-bit integers it is four of them in a word, which one instruction multiplies and adds up.
class Operands {
public:
  explicit Operands(mlir::Operation *op);

  Element left(Stage &stage, const Index &batch, const Index &row, const Index &step) const;
  Element right(Stage &stage, const Index &batch, const Index &step, const Index &column) const;
  Element addProduct(Element left, Element right, Element sum) const;

  /// Whether neighbouring steps are neighbours in memory, as opposed to rows or columns.
  bool leftRunsAlongDepth() const;
  bool rightRunsAlongDepth() const;

  Dim results() const { return batches * rows * columns; }
  Index placeOf(const Index &batch, const Index &row, const Index &column) const {
    return (batch * rows + row) * columns + column;
  }

  mlir::Operation *op;
  DType dtype;
  Dim batches, rows, columns, steps;

private:
  Element stepOf(const Index &step, llvm::function_ref<Element(const Index &)> atDepth) const;

  mlir::Value lhs, rhs;
  Dim depth;
  /// The depths that the right operand keeps side by side, and those in a step.
  int64_t group, stepDepth = 1;
};

} // namespace ingot::opencl

#endif
