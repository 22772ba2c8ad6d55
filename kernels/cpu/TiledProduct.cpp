#include "kernels/cpu/TiledProduct.h"

using namespace mlir;

namespace ingot::cpu {

TiledProduct::TiledProduct(Kernel &kernel, Operation *op)
    : kernel(kernel), code(kernel.code), op(op), lhs(op->getOperand(0)), rhs(op->getOperand(1)),
      dtype(dtypeOf(op->getResult(0))), packed(isa<PackedMatMulOp>(op)), unit(depthsInLane(op)),
      batches(product(shapeOf(lhs).drop_back(2)) * kernel.allLines()),
      rows(shapeOf(lhs).end()[-2] / kernel.allLines()), depth(shapeOf(lhs).back() / unit),
      columns(shapeOf(op->getResult(0)).back()), pitch(shapeOf(rhs).back() / unit),
      sumsPadding(packed && !(columns % pitch).isFixed()),
      microkernel(kernel, op, sumsPadding ? pitch : columns, pitch) {
  Dim rowRun = kernel.strides.loops(lhs, depth * unit, rows * depth * unit).front();
  tile = chooseTile(kernel.target, dtype, rows, rowRun, columns,
                    packed ? std::optional(pitch.value()) : std::nullopt,
                    dotOf(kernel.target, op).value_or(Dot()).temporaries);
  panels = ceilDiv(columns, tile.columns);
}

Index TiledProduct::panelAt(const Index &batch, const Index &firstColumn) const {
  if (!packed)
    return batch * depth * columns + firstColumn;
  if (kernel.allLines() != 1)
    return firstColumn * depth;
  return (batch * panels * tile.columns + firstColumn) * depth;
}

void TiledProduct::forEachTile(const Index &firstTile, const Index &endTile, Element isLast,
                               TileBody body) {
  code.loop(firstTile, endTile,
            [&](const Index &number) { body(number, number * tile.rows, tile.rows); });
  if (rows % tile.rows != 0)
    code.branch(isLast, [&] {
      code.forEachShortPiece(rows, tile.rows, [&](const Index &firstRow, int64_t height) {
        body(rows / tile.rows, firstRow, height);
      });
    });
}

} // namespace ingot::cpu
