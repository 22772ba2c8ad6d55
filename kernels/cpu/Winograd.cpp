// The transforms on either side of a Winograd convolution's products. The lanes hold channels.

#include "kernels/Transforms.h"
#include "kernels/cpu/TiledProduct.h"

namespace ingot::cpu {

/// Each task starts with scratch that is not in its cache.
constexpr int64_t kMaxChainTasks = 32;

static void forEachChannelVector(Kernel &kernel, mlir::Value result,
                                 llvm::function_ref<void(const Index &)> body) {
  kernel.forEachVectorIn(0, shapeOf(result).take_back(), kernel.lanes, body);
}

static void transform(Kernel &kernel, WinogradInputOp op, const Index &tile) {
  forEachChannelVector(
      kernel, op, [&](const Index &channel) { transformInput(kernel.emitter, op, tile, channel); });
}

static void transform(Kernel &kernel, WinogradOutputOp op, const Index &tile) {
  forEachChannelVector(kernel, op, [&](const Index &channel) {
    transformOutput(kernel.code, kernel.emitter, op, tile, channel);
  });
}

static double transformCycles(Kernel &kernel, mlir::Value transformed) {
  return 2 * kernel.cyclesFor({}, sizeOf(transformed));
}

void schedule(Kernel &kernel, WinogradInputOp op) {
  Dim tiles = shapeOf(op.getTiles())[0];
  kernel.expect(transformCycles(kernel, op), tiles);
  kernel.parallel(tiles, [&](const Index &tile) { transform(kernel, op, tile); });
}

void schedule(Kernel &kernel, WinogradOutputOp op) {
  Dim tiles = shapeOf(op.getProducts())[1];
  kernel.expect(transformCycles(kernel, op.getProducts()), tiles);
  kernel.parallel(tiles, [&](const Index &tile) { transform(kernel, op, tile); });
}

/// The products of all points, for the tiles from `first` to `end`.
static void multiply(TiledProduct &product, const Index &first, const Index &end, Element isLast) {
  Kernel &kernel = product.kernel;
  Code &code = kernel.code;
  code.loop(0, product.batches, [&](const Index &point) {
    code.forEachPiece(product.columns, product.tile.columns, [&](const Index &left, int64_t count) {
      auto sumTile = [&](const Index &, const Index &firstRow, int64_t height) {
        Elements sums = product.sum(point, firstRow, height, product.panelAt(point, left), count);
        const Element *sum = sums.begin();
        for (int64_t row : llvm::seq(height))
          for (const Index &column : kernel.vectors(left, count))
            kernel.emitter.finish(
                product.op, (point * product.rows + firstRow + row) * product.columns + column,
                *sum++);
      };
      product.forEachTile(code.divide(first, product.tile.rows),
                          code.divide(end, product.tile.rows), isLast, sumTile);
    });
  });
}

void schedule(Kernel &kernel, WinogradChain chain) {
  Code &code = kernel.code;
  TiledProduct product(kernel, chain.product);
  int64_t height = product.tile.rows;
  int64_t size = llvm::divideCeilSigned(chain.blockTiles(kernel.target), height) * height;
  Dim tiles = product.rows, blocks = ceilDiv(tiles, size);
  kernel.expect(transformCycles(kernel, chain.input) + transformCycles(kernel, chain.product) +
                    product.cycles(),
                minimum(blocks, kMaxChainTasks));
  Index firstBlock = kernel.startOfShare(blocks);
  kernel.parallel(blocks, [&](const Index &block) {
    // All the blocks of a task pass through the place of its first.
    auto stage = [&](mlir::Value value, llvm::function_ref<void()> body) {
      kernel.emitter.stage(value, (block - firstBlock) * size * shapeOf(value).back(), body);
    };
    Index first = block * size, end = code.min(first + size, tiles);
    stage(chain.input, [&] {
      code.loop(first, end, [&](const Index &tile) { transform(kernel, chain.input, tile); });
    });
    stage(chain.product,
          [&] { multiply(product, first, end, code.isWithin(Index(blocks - 1) - block, 1)); });
    code.loop(first, end, [&](const Index &tile) { transform(kernel, chain.output, tile); });
  });
}

} // namespace ingot::cpu
