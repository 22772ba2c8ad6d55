// A product as tiles of registers: its sizes, its tile, and where its panels lie.

#ifndef INGOT_KERNELS_CPU_TILEDPRODUCT_H
#define INGOT_KERNELS_CPU_TILEDPRODUCT_H

#include "kernels/cpu/Microkernel.h"
#include "kernels/cpu/Tile.h"

namespace ingot::cpu {

/// All the lanes of a vector of columns. Scratch that has room for them needs no mask.
inline Index wholeVector(const Index &column) {
  return Index::lanes(column.width()) + column.constant();
}

struct TiledProduct {
  TiledProduct(Kernel &kernel, mlir::Operation *op);

  /// Where a panel starts in the right operand.
  Index panelAt(const Index &batch, const Index &firstColumn) const;

  /// A tile's sums over the whole depth, with the panel at `right`.
  Elements sum(const Index &batch, const Index &firstRow, int64_t height, const Index &right,
               int64_t count) {
    return microkernel.sum({.left = (batch * rows + firstRow) * depth,
                            .right = right,
                            .rows = height,
                            .columns = count,
                            .firstPart = 0,
                            .endPart = microkernel.parts()});
  }
  /// What all the sums take, at the largest sizes.
  double cycles() const { return tile.cycles * static_cast<double>((batches * depth).highest()); }

  /// Visits the columns of a panel that are summed.
  void withPanel(const Index &number, Code::Piece body) {
    code.withPiece(number, sumsPadding ? panels * tile.columns : columns, tile.columns, body);
  }

  using TileBody =
      llvm::function_ref<void(const Index &number, const Index &firstRow, int64_t height)>;
  /// Visits a range of whole tiles, and where `isLast` holds the rows that are left after them.
  void forEachTile(const Index &firstTile, const Index &endTile, Element isLast, TileBody body);

  Kernel &kernel;
  Code &code;
  mlir::Operation *op;
  mlir::Value lhs, rhs;
  DType dtype;
  bool packed;
  /// The depth, like every position in the operands, counts the microkernel's elements.
  int64_t unit;
  /// In a band, each line of the image is a product of its own, by the same panels.
  Dim batches, rows, depth, columns, pitch;
  /// Only a call knows how many of the last panel's columns count. All are summed, so that there
  /// is one microkernel, and the epilogue leaves out the padding.
  bool sumsPadding;
  Tile tile;
  Dim panels;
  Microkernel microkernel;
};

} // namespace ingot::cpu

#endif
