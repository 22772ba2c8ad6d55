#include "kernels/Passes.h"
#include "kernels/Signature.h"
#include "kernels/opencl/Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_GENERATEGPUKERNELS
#include "kernels/Passes.h.inc"

static void schedule(opencl::Kernel &kernel) {
  SmallVector<Operation *> anchors = kernel.emitter.anchors();
  if (anchors.empty())
    return opencl::emitMap(kernel);
  llvm::TypeSwitch<Operation *>(anchors.front())
      .Case<MatMulOp, PackedMatMulOp>([&](Operation *op) { opencl::emitProduct(kernel, op); })
      .Case<ConvOp, PoolOp>([&](Operation *op) { opencl::emitWindow(kernel, op); })
      .Case([&](OverlapAddOp op) { opencl::emitOverlapAdd(kernel, op); })
      .Case([&](WinogradInputOp op) { opencl::emitWinogradInput(kernel, op); })
      .Case([&](WinogradOutputOp op) { opencl::emitWinogradOutput(kernel, op); })
      .Case([&](ReduceOp) { opencl::emitReductions(kernel); })
      .Case([&](ConcatOp op) { opencl::emitConcat(kernel, op); })
      .Case([&](UpdateSliceOp op) { opencl::emitUpdateSlice(kernel, op); })
      .Case([&](ScatterOp op) { opencl::emitScatter(kernel, op); })
      .Case([&](ScanOp op) { opencl::emitScan(kernel, op); })
      .Case([&](TopKOp op) { opencl::emitTopK(kernel, op); })
      .DefaultUnreachable("an anchor without a schedule");
}

namespace {
struct GenerateGpuKernels : impl::GenerateGpuKernelsBase<GenerateGpuKernels> {
  void runOnOperation() override {
    for (auto &[function, launches] : kernelsOf(getOperation())) {
      Region graph;
      Block &body = takeBuffers(function, launches, {}, graph);
      opencl::Kernel kernel(graph.front(), body);
      schedule(kernel);
      kernel.finish(function);
    }
  }
};
} // namespace

} // namespace ingot
