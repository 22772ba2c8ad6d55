// Schedules with one work-item for each element. Neighbouring items get neighbouring elements,
// which in a window are its channels.

#include "kernels/Taps.h"
#include "kernels/Transforms.h"
#include "kernels/opencl/Parts.h"

using namespace mlir;

namespace ingot::opencl {

/// The kernel as one stage of independent work-items.
static void forEachItem(Kernel &kernel, const Dim &count, const Dim &chain,
                        function_ref<void(Stage &, const Index &)> body) {
  kernel.addStage({kernel.operations, chain}, [&](Stage &stage) {
    stage.forEachItem(count, [&](const Index &item) { body(stage, item); });
  });
}

void scheduleMap(Kernel &kernel) {
  Dim size = sizeOf(kernel.results().front());
  forEachItem(kernel, size, 1,
              [&](Stage &stage, const Index &index) { stage.emitter.storeResults(index, size); });
}

/// Stores one element of `block`, which lies in the kernel's result from `offset` on.
static void storeInBlock(Stage &stage, Value block, const Index &index, const Index &offset) {
  Axes axes = mergeAxes(shapeOf(block), rowMajorStrides(shapeOf(stage.emitter.results().front())));
  Element element = stage.emitter.at(block, index);
  stage.code.store(stage.emitter.output(0), offset + stage.code.offsetAlong(index, axes), element);
}

void schedule(Kernel &kernel, ConcatOp op) {
  Dim longest;
  for (Value input : op.getInputs())
    longest = maximum(longest, shapeOf(input)[op.getAxis()]);
  AroundAxis result(op.getResult(), static_cast<int64_t>(op.getAxis()));
  Dim items = result.outer * longest * result.inner;
  forEachItem(kernel, items, op.getInputs().size(), [&](Stage &stage, const Index &item) {
    Dim offset;
    for (Value input : op.getInputs()) {
      if (sizeOf(input) != 0)
        stage.ifBelow(item, sizeOf(input),
                      [&](const Index &index) { storeInBlock(stage, input, index, offset); });
      offset += shapeOf(input)[op.getAxis()] * result.inner;
    }
  });
}

void schedule(Kernel &kernel, UpdateSliceOp op) {
  Value update = op.getUpdate();
  forEachItem(kernel, sizeOf(update), 1, [&](Stage &stage, const Index &index) {
    stage.code.branch(blockFits(stage.code, op.getInput(), shapeOf(update)), [&] {
      storeInBlock(
          stage, update, index,
          blockOffset(stage.code, stage.emitter, op.getInput(), shapeOf(update), op.getStarts()));
    });
  });
}

using PixelSum = function_ref<Element(Stage &, const Index &pixel, const Index &channel)>;

static void forEachChannel(Kernel &kernel, Operation *op, const Dim &taps, PixelSum sum) {
  Value result = op->getResult(0);
  forEachItem(kernel, sizeOf(result), taps, [&](Stage &stage, const Index &index) {
    auto [pixel, channel] = stage.code.divideWithRest(index, shapeOf(result).back());
    stage.emitter.finish(op, index, sum(stage, pixel, channel));
  });
}

/// Few large windows, such as a pool over a whole image, are a reduction.
static void addWindowSums(Kernel &kernel, Operation *op, const Sums &sums) {
  ChannelWindow source(op);
  const Window &window = source.window;
  auto term = [&](Stage &stage, const Index &result, const Index &tap) {
    Code &code = stage.code;
    auto [pixel, channel] = code.divideWithRest(result, source.channels);
    auto [from, positions] =
        locatePixel(code, pixel, shapeOf(op->getResult(0)).drop_front().drop_back());
    SmallVector<Index, 4> taps = locatePixel(code, tap, toShape(window.sizes)).second;
    Element isInside;
    for (size_t axis : llvm::seq(taps.size())) {
      Dim size = shapeOf(source.input)[axis + 1];
      Index along = positions[axis] * window.strides[axis] - window.low[axis] +
                    taps[axis] * window.dilations[axis];
      isInside = both(isInside, code.isWithin(along, size));
      from = from * size + code.min(code.max(along, 0), size - 1);
    }
    Element identity = code.constant(identityOf(sums.combiner, sums.dtype));
    Element one = source.add(stage.emitter, identity, from, tap, channel);
    return Elements{isInside ? select(isInside, one, identity) : one};
  };
  addSums(kernel, sums, kernel.operations, term,
          [&](Stage &stage, const Index &result, const Elements &total) {
            stage.emitter.finish(op, result, total[0]);
          });
}

void scheduleWindow(Kernel &kernel, Operation *op) {
  ChannelWindow source(op);
  assert(source.groupSize == 1 && "for a device, groups are products");
  Value result = op->getResult(0);
  Sums sums{sizeOf(result), product(source.window.sizes), source.channels == 1, source.combiner,
            dtypeOf(result)};
  // A tap in the padding reads the nearest pixel in its place, so there must be one.
  if (always(sizeOf(source.input) > 0) &&
      isWorthSplitting(sums.results.highest(), sums.terms.highest(), kernel.operations.highest()))
    return addWindowSums(kernel, op, sums);

  Dims space = shapeOf(result).drop_front().drop_back();
  forEachChannel(kernel, op, sums.terms,
                 [&](Stage &stage, const Index &pixel, const Index &channel) {
                   auto [image, positions] = locatePixel(stage.code, pixel, space);
                   auto add = [&](const Index &from, const Index &tap, Elements total) -> Elements {
                     return {source.add(stage.emitter, total[0], from, tap, channel)};
                   };
                   Element identity = stage.code.constant(identityOf(sums.combiner, sums.dtype));
                   return source.forEachTap(stage.code, image, positions, {identity}, add)[0];
                 });
}

void schedule(Kernel &kernel, OverlapAddOp op) {
  size_t rank = op.getStrides().size();
  Dim taps = product(shapeOf(op.getInput()).slice(1 + rank, rank));
  forEachChannel(kernel, op, taps, [&](Stage &stage, const Index &pixel, const Index &channel) {
    return sumOverlaps(stage.code, stage.emitter, op, pixel, channel)[0];
  });
}

/// An item takes one channel of a whole tile. `points` are `[span * span, tiles or more,
/// channels]`.
static void forEachTile(Kernel &kernel, Value points, const Dim &tiles,
                        function_ref<void(Stage &, const Index &tile, const Index &channel)> body) {
  Dim channels = shapeOf(points).back();
  forEachItem(kernel, tiles * channels, shapeOf(points)[0], [&](Stage &stage, const Index &item) {
    auto [tile, channel] = stage.code.divideWithRest(item, channels);
    body(stage, tile, channel);
  });
}

void schedule(Kernel &kernel, WinogradInputOp op) {
  forEachTile(kernel, op.getResult(), shapeOf(op.getTiles())[0],
              [&](Stage &stage, const Index &tile, const Index &channel) {
                transformInput(stage.emitter, op, tile, channel);
              });
}

void schedule(Kernel &kernel, WinogradOutputOp op) {
  forEachTile(kernel, op.getProducts(), shapeOf(op.getProducts())[1],
              [&](Stage &stage, const Index &tile, const Index &channel) {
                transformOutput(stage.code, stage.emitter, op, tile, channel);
              });
}

} // namespace ingot::opencl
