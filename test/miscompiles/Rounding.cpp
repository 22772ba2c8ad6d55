// Stochastic arithmetic, as in the CESTAC method: what moves when every rounding is disturbed is
// decided by rounding, and no evidence of a miscompile.

#include "test/miscompiles/Miscompiles.h"

using namespace mlir;

namespace ingot {

/// Two units in the last place, which is about what the kernels' functions are off by.
constexpr double kRelativeNoise = 0x1p-22;
/// Turns relative rounding errors, of some 1e-8, into angles of many turns.
constexpr double kScramble = 1e11;

static bool isSingle(Value value) {
  return isa<RankedTensorType>(value.getType()) && dtypeOf(value) == DType::F32;
}

/// The noise follows from the exact value, so that equal elements stay equal.
static Tensor roundWithNoise(Tensor exact, int64_t trial) {
  Tensor nearest = cast(exact, DType::F32);
  Tensor error = abs((exact - cast(nearest, DType::F64)) / exact);
  Tensor noise = sin(error * (kScramble * static_cast<double>(trial + 1))) * kRelativeNoise;
  return select((error > 0) & (error < 1), cast(exact + exact * noise, DType::F32), nearest);
}

void disturbRounding(ModuleOp module, int64_t trial) {
  SmallVector<TensorOp> ops;
  module.walk([&](TensorOp op) {
    if (!isa<ViewOp, CastOp>(*op) && isSingle(op->getResult(0)) &&
        llvm::any_of(op->getOperands(), isSingle))
      ops.push_back(op);
  });
  for (TensorOp op : ops) {
    Builder builder(op);
    Operation *wide = builder.clone(*op);
    builder.setInsertionPoint(wide);
    for (OpOperand &operand : wide->getOpOperands())
      if (isSingle(operand.get()))
        operand.set(cast(builder.wrap(operand.get()), DType::F64).value());
    Value exact = wide->getResult(0);
    exact.setType(tensorType(module.getContext(), DType::F64, shapeOf(exact)));
    builder.setInsertionPoint(op);
    op->getResult(0).replaceAllUsesWith(roundWithNoise(builder.wrap(exact), trial).value());
    op->erase();
  }
}

} // namespace ingot
