#include "dialect/Access.h"
#include "dialect/Tensor.h"
#include "passes/Passes.h"

using mlir::Operation;

namespace ingot {

#define GEN_PASS_DEF_WIDENSUMS
#include "passes/Passes.h.inc"

namespace {
struct WidenSums : impl::WidenSumsBase<WidenSums> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (!(isContraction(op) || mlir::isa<ReduceOp, ScanOp, PoolOp, OverlapAddOp>(op)) ||
          dtypeOf(op->getResult(0)) != DType::F16)
        return;
      Builder builder(op);
      Tensors operands = builder.wrap(op->getOperands());
      for (Tensor &operand : operands)
        operand = cast(operand, DType::F32);
      Operation *wide = builder.clone(*op);
      wide->setOperands(valuesOf(operands));
      mlir::Value result = wide->getResult(0);
      result.setType(tensorType(op->getContext(), DType::F32, shapeOf(result)));
      op->getResult(0).replaceAllUsesWith(cast(builder.wrap(result), DType::F16).value());
      op->erase();
    });
  }
};
} // namespace

} // namespace ingot
