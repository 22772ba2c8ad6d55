// Runs the schedules of a `BandChain`'s anchors in turn, each on a few lines.

#include "dialect/Flops.h"
#include "kernels/cpu/Kernel.h"

using namespace mlir;

namespace ingot::cpu {

/// The result of the kernel through which `anchor` gets its input from the anchor before it.
static Value findCarrier(Kernel &kernel, Operation *anchor) {
  Value value = anchor->getOperand(0);
  while (!llvm::is_contained(kernel.emitter.results(), value))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// Has `chain.expand` compute what the window's lines from `first` to `end` of an image need.
static void expandBand(Kernel &kernel, const BandChain &chain, const Index &image,
                       const Index &first, const Index &end, int64_t room) {
  Code &code = kernel.code;
  Window window = chain.shape();
  Dims shape = shapeOf(chain.window->getOperand(0));
  Index top = first * window.strides.front() - window.low.front();
  Index bottom = (end - 1) * window.strides.front() - window.low.front() + window.span(0);
  Index firstLine = image * shape[1] + code.max(top, 0);
  Index endLine = image * shape[1] + code.min(bottom, shape[1]);
  Index shift = (firstLine - kernel.task() * room) * (shape[2] * shape[3]);
  kernel.emitter.stage(findCarrier(kernel, chain.window), shift, [&] {
    kernel.onLines({shape[0] * shape[1], firstLine, endLine},
                   [&] { scheduleProduct(kernel, chain.expand); });
  });
}

static void finishLine(Kernel &kernel, const BandChain &chain, const Index &line) {
  Dims shape = shapeOf(chain.window->getResult(0));
  kernel.onLines({shape[0] * shape[1], line, line + 1}, [&] {
    auto window = [&] { scheduleWindow(kernel, chain.window); };
    if (!chain.project)
      return window();
    kernel.emitter.stage(findCarrier(kernel, chain.project),
                         (line - kernel.task()) * (shape[2] * shape[3]), window);
    scheduleProduct(kernel, chain.project);
  });
}

void schedule(Kernel &kernel, const BandChain &chain) {
  Code &code = kernel.code;
  Dims in = shapeOf(chain.window->getOperand(0)), out = shapeOf(chain.window->getResult(0));
  int64_t lines = chain.bandLines(kernel.target);
  int64_t room = std::min(chain.inputLines(lines), in[1].highest());
  Dim bands = ceilDiv(out[1], lines), flops;
  for (Operation *anchor : kernel.emitter.anchors())
    flops += countFlops(anchor);
  // Two multiply-adds start in a cycle. Each task needs room for a band in the scratch.
  kernel.expect(static_cast<double>(flops.highest()) / static_cast<double>(4 * kernel.lanes),
                minimum(out[0] * bands, chain.expand ? in[0] * in[1] / room : out[0] * bands));
  kernel.parallel(out[0] * bands, [&](const Index &unit) {
    auto [image, band] = code.divideWithRest(unit, bands);
    Index first = band * lines, end = code.min(first + lines, out[1]);
    if (chain.expand)
      expandBand(kernel, chain, image, first, end, room);
    code.loop(first, end,
              [&](const Index &line) { finishLine(kernel, chain, image * out[1] + line); });
  });
}

} // namespace ingot::cpu
