#include "kernels/Passes.h"
#include "kernels/Signature.h"
#include "kernels/cpu/Kernel.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_GENERATEKERNELS
#include "kernels/Passes.h.inc"

static void schedule(cpu::Kernel &kernel) {
  SmallVector<Operation *> anchors = kernel.emitter.anchors();
  if (anchors.empty())
    return cpu::emitMap(kernel);
  llvm::TypeSwitch<Operation *>(anchors.front())
      .Case<MatMulOp, PackedMatMulOp>([&](Operation *op) { cpu::emitProduct(kernel, op); })
      .Case<ConvOp, PoolOp>([&](Operation *op) { cpu::emitWindow(kernel, op); })
      .Case([&](OverlapAddOp op) { cpu::emitOverlapAdd(kernel, op); })
      .Case([&](WinogradInputOp op) { cpu::emitWinogradInput(kernel, op); })
      .Case([&](WinogradOutputOp op) { cpu::emitWinogradOutput(kernel, op); })
      .Case([&](ReduceOp) { cpu::emitReductions(kernel); })
      .Case([&](ConcatOp op) { cpu::emitConcat(kernel, op); })
      .Case([&](UpdateSliceOp op) { cpu::emitUpdateSlice(kernel, op); })
      .Case([&](ScatterOp op) { cpu::emitScatter(kernel, op); })
      .Case([&](ScanOp op) { cpu::emitScan(kernel, op); })
      .Case([&](TopKOp op) { cpu::emitTopK(kernel, op); })
      .DefaultUnreachable("an anchor without a schedule");
}

namespace {
struct GenerateKernels : impl::GenerateKernelsBase<GenerateKernels> {
  using Base::Base;

  void runOnOperation() override {
    Cpu target{vectorBytes, vectorRegisters, level1Bytes, level2Bytes, hasFma};
    Type index = IndexType::get(&getContext());
    for (auto &[function, launches] : kernelsOf(getOperation())) {
      Region graph;
      Block &body = takeBuffers(function, launches, {index, index}, graph);
      cpu::Kernel kernel(target, maxLanes, graph.front(), body);
      schedule(kernel);
      kernel.code.finish();
      function->setAttr(kTasksAttr, kernel.code.getI64IntegerAttr(kernel.tasks()));
    }
  }
};
} // namespace

} // namespace ingot
