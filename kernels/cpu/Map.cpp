// Schedules that compute each element on its own, and differ in where they put it.

#include "kernels/cpu/Kernel.h"

using namespace mlir;

namespace ingot::cpu {

void emitMap(Kernel &kernel) {
  ValueRange results = kernel.emitter.results();
  int64_t size = sizeOf(results.front());
  kernel.expect(kernel.cyclesFor(results, size), size);
  kernel.forEachVector(results, size, size,
                       [&](const Index &index) { kernel.emitter.storeResults(index, size); });
}

/// Stores `block` in the kernel's result, from `offset` on.
static void storeBlock(Kernel &kernel, Value block, const Index &offset) {
  Axes axes = mergeAxes(shapeOf(block), rowMajorStrides(shapeOf(kernel.emitter.results().front())));
  int64_t run = !axes.empty() && axes.front().stride == 1 ? axes.front().size : 1;
  kernel.forEachVector(block, sizeOf(block), run, [&](const Index &index) {
    Element element = kernel.emitter.at(block, index);
    kernel.code.store(kernel.emitter.output(0), offset + kernel.code.offsetAlong(index, axes),
                      element);
  });
}

void emitConcat(Kernel &kernel, ConcatOp op) {
  double cycles = 0;
  for (Value input : op.getInputs())
    cycles += kernel.cyclesFor(input, sizeOf(input));
  kernel.expect(cycles, sizeOf(op.getResult()));

  int64_t stride = rowMajorStrides(shapeOf(op.getResult()))[op.getAxis()], offset = 0;
  for (Value input : op.getInputs()) {
    storeBlock(kernel, input, offset);
    offset += shapeOf(input)[op.getAxis()] * stride;
  }
}

void emitUpdateSlice(Kernel &kernel, UpdateSliceOp op) {
  Value update = op.getUpdate();
  kernel.expect(kernel.cyclesFor(update, sizeOf(update)), sizeOf(update));
  storeBlock(
      kernel, update,
      blockOffset(kernel.code, kernel.emitter, op.getInput(), shapeOf(update), op.getStarts()));
}

} // namespace ingot::cpu
