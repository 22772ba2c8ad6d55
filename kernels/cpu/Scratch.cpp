#include "kernels/cpu/Scratch.h"

#include "dialect/CacheLine.h"
#include "kernels/Signature.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace ingot::cpu {

/// Gives the end of what the kernel takes from `end` on.
static int64_t moveScratch(func::FuncOp kernel, ArrayRef<LaunchOp> launches, int64_t end) {
  OpBuilder builder(kernel);
  auto noAlias = builder.getDictionaryAttr({{"llvm.noalias", builder.getUnitAttr()}});
  for (auto scratch : llvm::make_early_inc_range(kernel.getOps<memref::AllocaOp>())) {
    MemRefType type = scratch.getType();
    uint64_t offset = llvm::alignTo(end, kCacheLine);
    end = static_cast<int64_t>(offset) + type.getNumElements() * type.getElementTypeBitWidth() / 8;
    for (LaunchOp launch : launches) {
      builder.setInsertionPoint(launch);
      launch.getOutputsMutable().append(
          BufferOp::create(builder, launch.getLoc(), type, offset).getResult());
    }
    // The range of tasks follows the buffers.
    unsigned position = kernel.getNumArguments() - 2;
    std::ignore = kernel.insertArgument(position, type, noAlias, scratch.getLoc());
    scratch.replaceAllUsesWith(kernel.getArgument(position));
    scratch.erase();
  }
  return end;
}

void moveScratchToArena(ModuleOp module) {
  auto planned = module->getAttrOfType<IntegerAttr>(kArenaAttr);
  int64_t end = planned.getInt();
  for (auto &[kernel, launches] : kernelsOf(module))
    end = std::max(end, moveScratch(kernel, launches, planned.getInt()));
  module->setAttr(kArenaAttr, IntegerAttr::get(planned.getType(), end));
}

} // namespace ingot::cpu
