#include "kernels/Passes.h"
#include "kernels/Schedule.h"
#include "kernels/Signature.h"
#include "kernels/cpu/Kernel.h"
#include "kernels/cpu/Scratch.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_GENERATEKERNELS
#include "kernels/Passes.h.inc"

namespace {
struct GenerateKernels : impl::GenerateKernelsBase<GenerateKernels> {
  void runOnOperation() override {
    FailureOr<Target> target = Target::of(getOperation());
    if (failed(target))
      return signalPassFailure();
    Type index = IndexType::get(&getContext());
    for (auto &[function, launches] : kernelsOf(getOperation())) {
      Region graph;
      Block &body = takeBuffers(function, launches, {index, index}, graph);
      cpu::Kernel kernel(*target, graph.front(), body);
      SmallVector<Operation *> anchors = kernel.emitter.anchors();
      if (auto chain = anchors.empty() ? std::nullopt : WinogradChain::endingIn(anchors.back()))
        schedule(kernel, *chain);
      else if (std::optional<BandChain> bands = BandChain::of(anchors))
        schedule(kernel, *bands);
      else
        scheduleByAnchor(kernel, anchors);
      kernel.finish(function);
    }
    // There nothing guards the stack, and its size is fixed by a linker script.
    if (target->isMicrocontroller())
      cpu::moveScratchToArena(getOperation());
  }
};
} // namespace

} // namespace ingot
