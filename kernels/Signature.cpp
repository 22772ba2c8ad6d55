#include "kernels/Signature.h"

#include "dialect/Flops.h"
#include "kernels/Emitter.h"

using namespace mlir;

namespace ingot {

unsigned indexBitsOf(func::FuncOp kernel) {
  auto type = kernel->getAttrOfType<TypeAttr>(kIndexTypeAttr);
  return type ? type.getValue().getIntOrFloatBitWidth() : 64;
}

/// Memory planning gives buffers that are live together either one place or disjoint ones.
static bool sameMemory(Value a, Value b) {
  auto first = a.getDefiningOp<BufferOp>(), second = b.getDefiningOp<BufferOp>();
  return a == b || (first && second && first.getOffset() == second.getOffset());
}

static bool isAliased(LaunchOp launch, size_t operand) {
  Value buffer = launch->getOperand(operand);
  return llvm::any_of(operand < launch.getInputs().size() ? launch.getOutputs()
                                                          : launch.getInputs(),
                      [&](Value other) { return sameMemory(buffer, other); });
}

Block &takeBuffers(func::FuncOp kernel, ArrayRef<LaunchOp> launches, TypeRange extra,
                   Region &graph) {
  Builder builder(kernel);
  Dim flops;
  for (Operation &op : kernel.front())
    flops += countFlops(&op);
  kernel->setAttr(kFlopsAttr, toSizeAttr(builder.getContext(), flops));
  SmallVector<Type> types;
  for (Type tensor : llvm::concat<const Type>(kernel.getArgumentTypes(), kernel.getResultTypes()))
    types.push_back(bufferType(tensor));
  size_t buffers = types.size();
  llvm::append_range(types, extra);

  graph.takeBody(kernel.getBody());
  kernel.setType(builder.getFunctionType(types, {}));
  for (size_t index : llvm::seq(buffers))
    if (llvm::none_of(launches, [&](LaunchOp launch) { return isAliased(launch, index); }))
      kernel.setArgAttr(index, "llvm.noalias", builder.getUnitAttr());
  return *kernel.addEntryBlock();
}

SmallVector<std::pair<func::FuncOp, SmallVector<LaunchOp>>> kernelsOf(ModuleOp module) {
  llvm::StringMap<SmallVector<LaunchOp>> launches;
  module.walk([&](LaunchOp launch) { launches[launch.getKernel()].push_back(launch); });
  SmallVector<std::pair<func::FuncOp, SmallVector<LaunchOp>>> kernels;
  for (auto function : module.getOps<func::FuncOp>())
    if (function->hasAttr(kKernelAttr))
      kernels.emplace_back(function, launches.lookup(function.getName()));
  return kernels;
}

} // namespace ingot
