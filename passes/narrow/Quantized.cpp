#include "passes/narrow/Quantized.h"

#include "dialect/Evaluator.h"
#include "passes/simplify/Rules.h"

namespace ingot {

std::optional<Quantized> Quantized::of(Builder &builder, mlir::Value value) {
  auto repeated = value.getDefiningOp<BroadcastOp>();
  auto op = (repeated ? repeated.getInput() : value).getDefiningOp<DequantizeOp>();
  if (!op)
    return std::nullopt;
  auto distinct = [&](mlir::Value parameter) {
    Shape shape = shapeWithoutRepeats(parameter);
    shape.insert(shape.begin(), rankOf(value) - shape.size(), 1);
    return reshape(withoutRepeats(builder, parameter), shape);
  };
  return Quantized{broadcast(builder.wrap(op.getInput()), shapeOf(value)), distinct(op.getScale()),
                   distinct(op.getZero())};
}

bool Quantized::isUniformAlong(Ints axes) const {
  return llvm::all_of(axes,
                      [&](int64_t axis) { return scale.dim(axis) == 1 && zero.dim(axis) == 1; });
}

IntVector summedAxes(mlir::Operation *contraction, unsigned operand) {
  int64_t rank = rankOf(contraction->getOperand(operand));
  if (mlir::isa<MatMulOp>(contraction))
    return {rank - 1 - operand};
  // An image's scale may vary with the batch, and a filter's with the outputs.
  return llvm::to_vector<6>(llvm::seq<int64_t>(1 - operand, rank - operand));
}

std::optional<Array> findWeights(mlir::Value value) {
  // Packing takes a few ops. Anything deeper is a model's own work.
  constexpr int64_t kMaxOps = 64;
  int64_t ops = 0;
  auto find = [&](auto &self, mlir::Operation *op) -> std::optional<Array> {
    if (!op || !canEvaluate(op) || ++ops > kMaxOps || (isAnchor(op) && !mlir::isa<ConcatOp>(op)))
      return std::nullopt;
    llvm::SmallVector<Array> operands;
    for (mlir::Value operand : op->getOperands()) {
      std::optional<Array> array = self(self, operand.getDefiningOp());
      if (!array)
        return std::nullopt;
      operands.push_back(std::move(*array));
    }
    return evaluate(op, operands);
  };
  return find(find, value.getDefiningOp());
}

bool hasSmallPairs(mlir::Value matrix) {
  constexpr int kMaxSum = INT16_MAX / UINT8_MAX;
  std::optional<Array> weights = dtypeOf(matrix) == DType::I8 ? findWeights(matrix) : std::nullopt;
  if (!weights || weights->size() == 0 || weights->shape().end()[-2] % 2 != 0)
    return false;
  size_t columns = weights->shape().back();
  // Two weights of opposite signs cannot saturate, and their sum is small too.
  for (llvm::ArrayRef<int8_t> rest = weights->elements<int8_t>(); !rest.empty();
       rest = rest.drop_front(2 * columns))
    for (size_t column = 0; column < columns; ++column)
      if (std::abs(rest[column] + rest[columns + column]) > kMaxSum)
        return false;
  return true;
}

} // namespace ingot
