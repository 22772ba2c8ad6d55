#include "passes/Passes.h"
#include "passes/Replace.h"

using mlir::Operation;

namespace ingot {

#define GEN_PASS_DEF_WIDENSUMS
#include "passes/Passes.h.inc"

/// Null unless the op accumulates a narrow float.
static Tensor widenSum(Operation *op, Builder &builder) {
  if (!accumulates(op) || !isNarrowFloat(dtypeOf(op->getResult(0))))
    return {};
  Tensors operands = builder.wrap(op->getOperands());
  for (Tensor &operand : operands)
    operand = widen(operand, DType::F32);
  Operation *wide = builder.clone(*op);
  wide->setOperands(valuesOf(operands));
  mlir::Value result = wide->getResult(0);
  result.setType(tensorType(op->getContext(), DType::F32, shapeOf(result)));
  return cast(builder.wrap(result), dtypeOf(op->getResult(0)));
}

namespace {
struct WidenSums : impl::WidenSumsBase<WidenSums> {
  void runOnOperation() override {
    if (mlir::failed(replaceEach<Operation *>(getOperation(), widenSum)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
