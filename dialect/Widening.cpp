#include "dialect/Widening.h"

#include "dialect/Access.h"

namespace ingot {

IntegerRange IntegerRange::of(DType dtype) {
  return {identityOf(Binary::Max, dtype).intAt(0), identityOf(Binary::Min, dtype).intAt(0)};
}

static IntegerRange rangeOfElements(const Array &array) {
  return withElementType(array.dtype(), [&]<typename T>(T) -> IntegerRange {
    if constexpr (std::is_integral_v<T>) {
      auto [low, high] = std::ranges::minmax(array.elements<T>());
      return {static_cast<int64_t>(low), static_cast<int64_t>(high)};
    }
    llvm_unreachable("not integers");
  });
}

IntegerRange IntegerRange::of(mlir::Value value) {
  value = withoutViews(value);
  if (auto constant = value.getDefiningOp<ConstantOp>(); constant && sizeOf(value) != 0)
    return rangeOfElements(toArray(constant.getValue()));
  if (auto op = value.getDefiningOp<QuantizeOp>())
    return {op.lowest(), op.highest()};
  if (DequantizeOp op = findWidening(value))
    if (IntegerRange steps = of(op.getInput()) - of(op.getZero()); steps.fits(dtypeOf(value)))
      return steps;
  return of(dtypeOf(value));
}

DequantizeOp findWidening(mlir::Value value) {
  auto op = value.getDefiningOp<DequantizeOp>();
  if (!op || !isInteger(dtypeOf(value)) || !isNarrow(dtypeOf(op.getInput())) ||
      bytesOf(dtypeOf(op.getZero())) > bytesOf(DType::I32) || splatOf(op.getScale()) != 1.0)
    return nullptr;
  return op;
}

mlir::Value withoutDecoding(mlir::Value value) {
  while (decodes(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

} // namespace ingot
