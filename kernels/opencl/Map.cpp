// Schedules with one work-item for each element. Neighbouring items get neighbouring elements,
// which in a window are its channels.

#include "kernels/Taps.h"
#include "kernels/Transforms.h"
#include "kernels/opencl/Kernel.h"

using namespace mlir;

namespace ingot::opencl {

void scheduleMap(Kernel &kernel) {
  Dim size = sizeOf(kernel.emitter.results().front());
  kernel.forEachItem(size, [&](const Index &index) { kernel.emitter.storeResults(index, size); });
}

/// Stores one element of `block`, which lies in the kernel's result from `offset` on.
static void storeInBlock(Kernel &kernel, Value block, const Index &index, const Index &offset) {
  Axes axes = mergeAxes(shapeOf(block), rowMajorStrides(shapeOf(kernel.emitter.results().front())));
  Element element = kernel.emitter.at(block, index);
  kernel.code.store(kernel.emitter.output(0), offset + kernel.code.offsetAlong(index, axes),
                    element);
}

void schedule(Kernel &kernel, ConcatOp op) {
  Dim longest;
  for (Value input : op.getInputs())
    longest = maximum(longest, shapeOf(input)[op.getAxis()]);
  AroundAxis result(op.getResult(), static_cast<int64_t>(op.getAxis()));
  kernel.forEachItem(result.outer * longest * result.inner, [&](const Index &item) {
    Dim offset;
    for (Value input : op.getInputs()) {
      if (sizeOf(input) != 0)
        kernel.ifBelow(item, sizeOf(input),
                       [&](const Index &index) { storeInBlock(kernel, input, index, offset); });
      offset += shapeOf(input)[op.getAxis()] * result.inner;
    }
  });
}

void schedule(Kernel &kernel, UpdateSliceOp op) {
  Value update = op.getUpdate();
  kernel.forEachItem(sizeOf(update), [&](const Index &index) {
    kernel.code.branch(blockFits(kernel.code, op.getInput(), shapeOf(update)), [&] {
      storeInBlock(
          kernel, update, index,
          blockOffset(kernel.code, kernel.emitter, op.getInput(), shapeOf(update), op.getStarts()));
    });
  });
}

using PixelSum = function_ref<Element(const Index &pixel, const Index &channel)>;

static void forEachChannel(Kernel &kernel, Operation *op, PixelSum sum) {
  Value result = op->getResult(0);
  kernel.forEachItem(sizeOf(result), [&](const Index &index) {
    auto [pixel, channel] = kernel.code.divideWithRest(index, shapeOf(result).back());
    kernel.emitter.finish(op, index, sum(pixel, channel));
  });
}

void scheduleWindow(Kernel &kernel, Operation *op) {
  Code &code = kernel.code;
  ChannelWindow source(op);
  Dims space = shapeOf(op->getResult(0)).drop_front().drop_back();
  forEachChannel(kernel, op, [&](const Index &pixel, const Index &channel) {
    auto [image, positions] = locatePixel(code, pixel, space);
    auto add = [&](const Index &from, const Index &tap, Elements total) -> Elements {
      return {source.add(kernel.emitter, total[0], from * source.channels + channel,
                         tap * source.channels + channel)};
    };
    Element identity = code.constant(identityOf(source.combiner, dtypeOf(source.input)));
    return source.forEachTap(code, image, positions, {identity}, add)[0];
  });
}

void schedule(Kernel &kernel, OverlapAddOp op) {
  forEachChannel(kernel, op, [&](const Index &pixel, const Index &channel) {
    return sumOverlaps(kernel.code, kernel.emitter, op, pixel, channel)[0];
  });
}

/// An item takes one channel of a whole tile. `transformed` has the channels in its last axis.
static void forEachTile(Kernel &kernel, Value transformed, const Dim &tiles,
                        function_ref<void(const Index &tile, const Index &channel)> body) {
  Dim channels = shapeOf(transformed).back();
  kernel.forEachItem(tiles * channels, [&](const Index &item) {
    auto [tile, channel] = kernel.code.divideWithRest(item, channels);
    body(tile, channel);
  });
}

void schedule(Kernel &kernel, WinogradInputOp op) {
  forEachTile(kernel, op.getResult(), shapeOf(op.getTiles())[0],
              [&](const Index &tile, const Index &channel) {
                transformInput(kernel.emitter, op, tile, channel);
              });
}

void schedule(Kernel &kernel, WinogradOutputOp op) {
  forEachTile(kernel, op.getProducts(), shapeOf(op.getProducts())[1],
              [&](const Index &tile, const Index &channel) {
                transformOutput(kernel.code, kernel.emitter, op, tile, channel);
              });
}

} // namespace ingot::opencl
