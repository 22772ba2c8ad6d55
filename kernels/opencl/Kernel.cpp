#include "kernels/opencl/Kernel.h"

#include "kernels/Signature.h"
#include "kernels/opencl/Attributes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;

namespace ingot::opencl {

Kernel::Kernel(Block &graph, Block &body)
    : code(body, {.hasMathFunctions = true, .hasNarrowIndex = true}, valuesIn(graph)),
      emitter(code, graph, body.getArguments()) {}

void Kernel::forEachItem(const Dim &count, function_ref<void(const Index &)> body) {
  // The device picks a size for the groups that divides the count, so it must have good divisors.
  items = count == 1 ? 1 : ceilDiv(count, kGroupSize) * kGroupSize;
  ifBelow(code.index(gpu::GlobalIdOp::create(code, gpu::Dimension::x), {0, items - 1}), count,
          body);
}

std::pair<Index, Index> Kernel::startGroups(const Dim &count) {
  items = count * kGroupSize;
  hasGroups = true;
  Index group = code.index(gpu::BlockIdOp::create(code, gpu::Dimension::x), {0, count - 1});
  return {group, code.index(gpu::ThreadIdOp::create(code, gpu::Dimension::x), {0, kGroupSize - 1})};
}

void Kernel::ifBelow(const Index &index, const Dim &size, function_ref<void(const Index &)> body) {
  code.branch(code.isWithin(index, size), [&] { body(code.assume(index, {0, size - 1})); });
}

Memory Kernel::local(DType dtype, int64_t size) {
  Memory memory = code.scratch(dtype, size);
  MemRefType::Builder type(cast<MemRefType>(memory.memref.getType()));
  memory.memref.setType(MemRefType(type.setMemorySpace(code.getI64IntegerAttr(kLocalMemory))));
  return memory;
}

void Kernel::barrier() { gpu::BarrierOp::create(code); }

void Kernel::finish(func::FuncOp function) {
  code.finish();
  function->setAttr(kTasksAttr, toSizeAttr(code.getContext(), items));
  function->setAttr(kIndexTypeAttr,
                    TypeAttr::get(registerType(code.getContext(), code.indexType())));
  if (hasGroups)
    function->setAttr(kGroupSizeAttr, code.getI64IntegerAttr(kGroupSize));
}

} // namespace ingot::opencl
