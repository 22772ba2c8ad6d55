// The transforms on either side of a Winograd convolution's products. The lanes hold channels.

#include "kernels/Transforms.h"
#include "kernels/cpu/Kernel.h"

namespace ingot::cpu {

/// `transformed` has the channels in its last axis.
static void forEachTile(Kernel &kernel, mlir::Value transformed, const Dim &tiles,
                        llvm::function_ref<void(const Index &tile, const Index &channel)> body) {
  kernel.expect(2 * kernel.cyclesFor({}, sizeOf(transformed)), tiles);
  kernel.parallel(tiles, [&](const Index &tile) {
    kernel.code.forEachPiece(
        shapeOf(transformed).back(), kernel.lanes,
        [&](const Index &start, int64_t used) { body(tile, start + Index::lanes(used)); });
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

} // namespace ingot::cpu
