// Matrix products, and through `windows` the dense convolutions.
//
// The left operand is read through its views where it lies, so only the right one is ever packed.
// A panel of its columns stays in cache while a block of rows passes by it, a tile at a time.

#include "dialect/CacheLine.h"
#include "dialect/Widening.h"
#include "kernels/cpu/TiledProduct.h"

using namespace mlir;

namespace ingot::cpu {

/// An epilogue up to this long is repeated for each register of a tile. A longer one runs in a loop
/// of its own, from memory.
constexpr int64_t kMaxInlineEpilogue = 6;
/// A running sum loses accuracy with its length, so a longer depth is summed in slices.
constexpr int64_t kMaxSliceDepth = 4096;
/// Between what one core gets from the last cache, and from main memory.
constexpr double kStreamedBytesPerCycle = 16;

namespace {
class Product : TiledProduct {
public:
  Product(Kernel &kernel, Operation *op) : TiledProduct(kernel, op) { chooseBlocking(); }
  void emit();

private:
  /// A block of rows by a panel of columns.
  struct Block {
    Index batch, rowBlock, firstTile, endTile, panel, firstColumn;
    int64_t columns;
    /// Whether the rows that are left over after the whole tiles belong to it.
    Element isLast;
  };
  /// A range of the microkernel's parts of the depth.
  struct Slice {
    Index begin, end;
  };

  /// The memory that `count` elements of the right operand take.
  int64_t storedBytes(int64_t count) const;
  void chooseBlocking();
  void emitBlock(const Block &block);
  void emitStagedBlock(const Block &block);
  void finishStage(const Block &block);
  void forEachTile(const Block &block, TileBody body) {
    TiledProduct::forEachTile(block.firstTile, block.endTile, block.isLast, body);
  }
  Elements sumTile(const Block &block, const Index &number, const Index &firstRow, int64_t height,
                   const Slice &slice);
  Index placeInStage(const Block &block, const Index &row) const {
    return (row - block.firstTile * tile.rows) * tile.columns;
  }
  void prefetchNext(const Block &block, const Index &number, const Index &k, const Slice &slice);
  void prefetchEpilogue(const Block &block, const Index &firstRow, int64_t height);
  void finish(const Block &block, const Index &row, const Index &column, Element sum);

  Dim tilesPerBlock, rowBlocks, slices;
  bool panelsOutside = false;
  /// Sums that wait for more terms or for their epilogue.
  std::optional<Memory> stage;
};
} // namespace

int64_t Product::storedBytes(int64_t count) const {
  Value stored = withoutDecoding(rhs);
  int64_t perByte = sizeOf(rhs).highest() / sizeOf(stored).highest();
  return llvm::divideCeilSigned(count * unit * bytesOf(dtypeOf(stored)), perByte);
}

void Product::chooseBlocking() {
  const Target &target = kernel.target;
  int64_t bytes = bytesOf(dtype), tiles = std::max<int64_t>(rows.highest() / tile.rows, 1);
  int64_t panelBytes = storedBytes(depth.highest() * tile.columns);
  int64_t rightBytes = panelBytes * panels.highest();

  // The second-level cache holds a slice of a panel, the next one on its way in, and the rows.
  // Cutting a panel has a cost of its own, so it is then cut a little smaller than it has to be.
  constexpr int64_t kPanelsInCache = 3, kSlicesInCache = 4;
  int64_t cuts = llvm::divideCeilSigned(depth.highest(), kMaxSliceDepth);
  if (tiles > 1 && panelBytes > target.level2Bytes / kPanelsInCache)
    cuts = std::max(cuts, llvm::divideCeilSigned(panelBytes, target.level2Bytes / kSlicesInCache));
  cuts = std::min(cuts, microkernel.parts().highest());
  slices = depth.isFixed() ? cuts : maximum(ceilDiv(depth * cuts, depth.highest()), 1);
  bool staged =
      slices != 1 || sumsPadding || instructionsFor(kernel.emitter.results()) > kMaxInlineEpilogue;

  // Windows overlap, so a row may take much less memory than its depth.
  int64_t rowElements = sizeOf(withoutViews(lhs)).highest() / rows.highest();
  int64_t rowBytes =
      std::clamp<int64_t>(rowElements, 1, depth.highest() * unit) * bytesOf(dtypeOf(lhs));
  int64_t blockRows = target.level2Bytes / 2 / (rowBytes + tile.columns * bytes);
  if (rightBytes <= target.level2Bytes / 2)
    // All of the right operand stays near, so short blocks cost nothing, and write rows whole.
    blockRows =
        rightBytes <= target.level1Bytes * 2 / 3 ? tile.rows : std::min(blockRows, 8 * tile.rows);
  if (staged)
    blockRows = std::min(blockRows, target.scratchBytes() / (tile.columns * bytes) - tile.rows);
  // The blocks are as even as they can be, since each makes a whole trip through the panels.
  int64_t mostTiles = std::max<int64_t>(blockRows / tile.rows, 1);
  Dim wholeTiles = maximum(rows / tile.rows, 1);
  rowBlocks = ceilDiv(wholeTiles, mostTiles);
  tilesPerBlock = mostTiles == 1 ? 1 : minimum(ceilDiv(wholeTiles, rowBlocks), mostTiles);
  // Rows that all fit in the cache can pass by again, which spares a second trip through the
  // panels.
  panelsOutside =
      rows.highest() * rowBytes <= target.level2Bytes / 2 && rightBytes > target.level2Bytes / 2;
  if (staged)
    stage = code.scratch(dtype, (tilesPerBlock.highest() + 1) * tile.rows * tile.columns);
}

void Product::emit() {
  Dim units = batches * rowBlocks * panels;
  // With few rows, it is the right operand's way from memory that takes the time.
  auto streamed = static_cast<double>(bytesOf(withoutDecoding(rhs)).lowest());
  kernel.expect(cycles() + kernel.cyclesFor(kernel.emitter.results(), batches * rows * columns),
                units, streamed / kStreamedBytesPerCycle);
  kernel.parallel(units, [&](const Index &unit) {
    auto [batch, within] = code.divideWithRest(unit, rowBlocks * panels);
    auto [outer, inner] = code.divideWithRest(within, panelsOutside ? rowBlocks : panels);
    Index rowBlock = code.assume(panelsOutside ? inner : outer, {0, rowBlocks - 1});
    Index panel = panelsOutside ? outer : inner, firstTile = rowBlock * tilesPerBlock;
    Index endTile = code.min(firstTile + tilesPerBlock, rows / tile.rows);
    Element isLast = code.isWithin(Index(rowBlocks - 1) - rowBlock, 1);
    withPanel(panel, [&](const Index &firstColumn, int64_t count) {
      Block block{batch, rowBlock, firstTile, endTile, panel, firstColumn, count, isLast};
      stage ? emitStagedBlock(block) : emitBlock(block);
    });
  });
}

void Product::finish(const Block &block, const Index &row, const Index &column, Element sum) {
  kernel.emitter.finish(op, (block.batch * rows + row) * columns + block.firstColumn + column, sum);
}

void Product::emitBlock(const Block &block) {
  forEachTile(block, [&](const Index &number, const Index &firstRow, int64_t height) {
    Elements sums = sumTile(block, number, firstRow, height, {0, microkernel.parts()});
    const Element *sum = sums.begin();
    for (int64_t row : llvm::seq(height))
      for (const Index &column : kernel.vectors(0, block.columns))
        finish(block, firstRow + row, column, *sum++);
  });
}

void Product::emitStagedBlock(const Block &block) {
  code.loop(0, slices, [&](const Index &part) {
    Dim outermost = microkernel.parts();
    Slice slice{code.divide(part * outermost, slices), code.divide((part + 1) * outermost, slices)};
    Element isFirst = code.isWithin(part, 1);
    forEachTile(block, [&](const Index &number, const Index &firstRow, int64_t height) {
      Elements sums = sumTile(block, number, firstRow, height, slice);
      const Element *sum = sums.begin();
      for (int64_t row : llvm::seq(height)) {
        for (const Index &column : kernel.vectors(0, block.columns)) {
          Index index = placeInStage(block, firstRow + row) + wholeVector(column);
          Element total = *sum++;
          if (isFirst)
            total = select(isFirst, total, total + code.load(*stage, index));
          code.store(*stage, index, total);
        }
      }
    });
  });
  finishStage(block);
}

void Product::finishStage(const Block &block) {
  // The last block ends with the last row, and any other with its last tile.
  Index endRow = block.endTile * tile.rows;
  if (rows % tile.rows != 0)
    endRow = endRow + code.divide(block.rowBlock + 1, rowBlocks) * (rows % tile.rows);
  auto finishColumns = [&](const Index &first, int64_t count) {
    code.loop(block.firstTile * tile.rows, endRow, [&](const Index &row) {
      code.forEachPiece(
          count, kernel.lanesFor(kernel.emitter.results()), [&](const Index &start, int64_t used) {
            Index column = first - block.firstColumn + start + Index::lanes(used);
            finish(block, row, column, code.load(*stage, placeInStage(block, row) + column));
          });
    });
  };
  if (sumsPadding)
    code.withPiece(block.panel, columns, tile.columns, finishColumns);
  else
    finishColumns(block.firstColumn, block.columns);
}

/// Large weights come from main memory on every call. While the tiles of a block reuse one slice,
/// each fetches its share of the slice that follows it.
void Product::prefetchNext(const Block &block, const Index &number, const Index &k,
                           const Slice &slice) {
  Value stored = withoutDecoding(rhs);
  std::optional<Memory> memory = kernel.emitter.memoryOf(stored);
  // A tile that is alone fetches all of the slice, which pays only if that is not near already.
  int64_t near = rows == tile.rows ? kernel.target.level2Bytes / 2 : kernel.target.level1Bytes;
  if (!packed || !memory || always(bytesOf(stored) <= near) || kernel.target.isMicrocontroller())
    return;
  bool wholeHeight = rowBlocks == 1 || (panelsOutside && slices == 1);
  Dim tiles = wholeHeight ? ceilDiv(rows, tile.rows) : tilesPerBlock;
  Index turn = wholeHeight ? number : number - block.firstTile;
  Dim share = ceilDiv(tile.columns, tiles), inner = microkernel.partDepth();
  Index step = turn * (depth / slices) + k - slice.begin * inner;
  Index next =
      panelAt(block.batch, block.firstColumn) + slice.end * inner * tile.columns + step * share;
  // A share that only a call knows is taken to be half. The hardware fetches lines in pairs.
  int64_t lines = llvm::divideCeilSigned(
      storedBytes(share.isFixed() ? share.value() : tile.columns / 2), kCacheLine);
  int64_t line = kCacheLine * kCacheLine / storedBytes(kCacheLine);
  for (int64_t part : llvm::seq(lines)) {
    Index position = next + (share.isFixed() ? Dim(part * line) : share * part / lines);
    code.prefetch(*memory,
                  code.divide(position * unit, sizeOf(rhs).highest() / sizeOf(stored).highest()));
  }
}

/// The hardware does not foresee a walk down a panel's columns, so a tile asks for the memory of
/// its epilogue before it sums.
void Product::prefetchEpilogue(const Block &block, const Index &firstRow, int64_t height) {
  SmallVector<Memory> far = kernel.farMemory(sizeOf(op->getResult(0)));
  if (panels == 1 || tilesPerBlock == 1 || far.empty())
    return;
  code.loop(firstRow, firstRow + height, [&](const Index &row) {
    kernel.prefetch(far, (block.batch * rows + row) * columns + block.firstColumn, block.columns);
  });
}

Elements Product::sumTile(const Block &block, const Index &number, const Index &firstRow,
                          int64_t height, const Slice &slice) {
  prefetchEpilogue(block, firstRow, height);
  return microkernel.sum(
      {.left = (block.batch * rows + firstRow) * depth,
       .right = panelAt(block.batch, block.firstColumn),
       .rows = height,
       .columns = block.columns,
       .firstPart = slice.begin,
       .endPart = slice.end,
       .prefetch = [&](const Index &k) { prefetchNext(block, number, k, slice); }});
}

void scheduleProduct(Kernel &kernel, Operation *op) { Product(kernel, op).emit(); }

} // namespace ingot::cpu
