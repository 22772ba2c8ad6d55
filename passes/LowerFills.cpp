#include "passes/Passes.h"
#include "passes/Replace.h"

namespace ingot {

#define GEN_PASS_DEF_LOWERFILLS
#include "passes/Passes.h.inc"

/// Null unless the op is a fill.
static Tensor asBroadcast(mlir::Operation *op, Builder &builder) {
  if (!mlir::isa<FillOp, ZerosLikeOp, OnesLikeOp>(op))
    return {};
  Tensor scalar = builder.wrap(op->getOperand(0));
  if (!mlir::isa<FillOp>(op))
    scalar = scalar.scalar(mlir::isa<OnesLikeOp>(op) ? 1 : 0);
  return broadcast(scalar, shapeOf(op->getResult(0)));
}

namespace {
struct LowerFills : impl::LowerFillsBase<LowerFills> {
  void runOnOperation() override {
    if (mlir::failed(replaceEach<mlir::Operation *>(getOperation(), asBroadcast)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
