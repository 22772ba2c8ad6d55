#include "kernels/opencl/Stage.h"

#include "kernels/opencl/Attributes.h"
#include "kernels/opencl/Costs.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace ingot::opencl {

Stage::Stage(Block &graph, Block &body)
    : code(body, {.hasMathFunctions = true, .hasNarrowIndex = true}, valuesIn(graph)),
      emitter(code, graph, body.getArguments()), workspace(body.getArguments().back()) {}

void Stage::forEachItem(const Dim &count, function_ref<void(const Index &)> body) {
  // The device picks a size for the groups that divides the count, so it must have good divisors.
  items = count == 1 ? 1 : ceilDiv(count, kGroupSize) * kGroupSize;
  ifBelow(code.index(gpu::GlobalIdOp::create(code, gpu::Dimension::x), {0, items - 1}), count,
          body);
}

std::pair<Index, Index> Stage::startGroups(const Dim &count, int64_t size) {
  items = count * size;
  groupSize = size;
  Index group = code.index(gpu::BlockIdOp::create(code, gpu::Dimension::x), {0, count - 1});
  return {group, code.index(gpu::ThreadIdOp::create(code, gpu::Dimension::x), {0, size - 1})};
}

void Stage::ifBelow(const Index &index, const Dim &size, function_ref<void(const Index &)> body) {
  code.branch(code.isWithin(index, size), [&] { body(code.assume(index, {0, size - 1})); });
}

Elements Stage::below(const Index &index, const Dim &size, Element other,
                      function_ref<Elements(const Index &)> element) {
  Elements elements = element(code.min(index, size - 1));
  if (Element exists = code.isWithin(index, size))
    for (Element &each : elements)
      each = select(exists, each, other);
  return elements;
}

Memory Stage::local(DType dtype, int64_t size) {
  Memory memory = code.scratch(dtype, size);
  MemRefType::Builder type(cast<MemRefType>(memory.memref.getType()));
  memory.memref.setType(MemRefType(type.setMemorySpace(code.getI64IntegerAttr(kLocalMemory))));
  return memory;
}

Memory Stage::global(const Temporary &temporary) {
  Value view = code.once({Code::keyOf(workspace), temporary.offset}, [&] {
    MemRefType type = bufferType(tensorType(code.getContext(), temporary.dtype, {temporary.size}));
    Value offset = arith::ConstantIndexOp::create(code, temporary.offset);
    return memref::ViewOp::create(code, type, workspace, offset, ValueRange());
  });
  return {view, temporary.dtype, temporary.size};
}

Index Stage::rounds(const Dim &count) {
  if (count.isFixed() || !always(count > 0))
    return count;
  return code.clampedIndex(code.integers(count - 1), count.highest()) + 1;
}

void Stage::barrier() { gpu::BarrierOp::create(code); }

} // namespace ingot::opencl
