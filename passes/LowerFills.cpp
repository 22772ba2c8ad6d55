#include "dialect/Tensor.h"
#include "passes/Passes.h"

namespace ingot {

#define GEN_PASS_DEF_LOWERFILLS
#include "passes/Passes.h.inc"

namespace {
struct LowerFills : impl::LowerFillsBase<LowerFills> {
  void runOnOperation() override {
    getOperation().walk([](mlir::Operation *op) {
      if (!mlir::isa<FillOp, ZerosLikeOp, OnesLikeOp>(op))
        return;
      Builder builder(op);
      Tensor scalar = builder.wrap(op->getOperand(0));
      if (!mlir::isa<FillOp>(op))
        scalar = scalar.scalar(mlir::isa<OnesLikeOp>(op) ? 1 : 0);
      op->getResult(0).replaceAllUsesWith(broadcast(scalar, shapeOf(op->getResult(0))).value());
      op->erase();
    });
  }
};
} // namespace

} // namespace ingot
