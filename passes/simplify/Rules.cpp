#include "passes/simplify/Rules.h"

namespace ingot {

Tensor reapply(mlir::Operation *op, llvm::ArrayRef<Tensor> operands, DType dtype, Dims shape) {
  mlir::Operation *copy = op->clone();
  copy->setOperands(valuesOf(operands));
  copy->getResult(0).setType(tensorType(op->getContext(), dtype, shape));
  Builder &builder = operands.front().builder();
  return builder.wrap(builder.insert(copy)->getResult(0));
}

std::optional<Array> uniformElement(mlir::Value value) {
  if (auto repeated = value.getDefiningOp<BroadcastOp>())
    value = repeated.getInput();
  auto constant = value.getDefiningOp<ConstantOp>();
  if (!constant || sizeOf(value) != 1)
    return std::nullopt;
  return toArray(constant.getValue()).reshaped({});
}

bool isAll(mlir::Value value, const Array &scalar) {
  std::optional<Array> element = uniformElement(value);
  return element && element->bytes() == scalar.bytes();
}

Shape shapeWithoutRepeats(mlir::Value value) {
  auto repeated = value.getDefiningOp<BroadcastOp>();
  Shape shape(shapeOf(repeated ? repeated.getInput() : value));
  shape.insert(shape.begin(), rankOf(value) - shape.size(), 1);
  return shape;
}

Tensor withoutRepeats(Builder &builder, mlir::Value value) {
  auto repeated = value.getDefiningOp<BroadcastOp>();
  return reshape(builder.wrap(repeated ? repeated.getInput() : value), shapeWithoutRepeats(value));
}

} // namespace ingot
