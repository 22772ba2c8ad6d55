// Depthwise and narrowly grouped convolutions, pools and `overlap_add`. The lanes hold channels.
// Padding is never stored: loops leave out the taps that fall in it.

#include "kernels/Taps.h"
#include "kernels/cpu/Kernel.h"
#include "kernels/cpu/Tile.h"

using namespace mlir;

namespace ingot::cpu {

/// The vectors of channels that are summed together for one pixel.
constexpr int64_t kPixelVectors = 4;
/// The most taps along the last axis that are unrolled, and tiles at the edges that get own code.
constexpr int64_t kMaxUnrolledTaps = 9, kMaxEdgeTiles = 3;

/// With fewer registers than this, a tile of more sums than that would spill its weights.
constexpr int64_t kManyRegisters = 32, kCrowdedAccumulators = 6;
/// A tap takes less than a pointwise op, which `Kernel::cyclesFor` assumes: nothing is stored, and
/// in a tile the neighbouring pixels share their loads.
constexpr double kPixelSpeedUp = 2, kTileSpeedUp = 4;

using PixelSums = function_ref<Elements(const Index &pixel, ArrayRef<Index> channels)>;

static void forEachPixel(Kernel &kernel, Operation *op, int64_t taps, PixelSums sum) {
  Dims shape = shapeOf(op->getResult(0));
  Dim pixels = product(shape.drop_back()), channels = shape.back();
  Dim padded = pixels * maximum(channels, kernel.lanes);
  kernel.expect(kernel.cyclesFor(op->getOperand(0), padded * taps) / kPixelSpeedUp, pixels);
  kernel.parallel(pixels, [&](const Index &pixel) {
    kernel.code.forEachPiece(
        channels, kPixelVectors * kernel.lanes, [&](const Index &start, int64_t count) {
          SmallVector<Index> vectors = kernel.vectors(start, count);
          for (auto [channel, total] : llvm::zip_equal(vectors, sum(pixel, vectors)))
            kernel.emitter.finish(op, pixel * channels + channel, total);
        });
  });
}

void schedule(Kernel &kernel, OverlapAddOp op) {
  int64_t taps =
      llvm::divideCeilSigned(sizeOf(op.getInput()).highest(), sizeOf(op.getResult()).highest());
  forEachPixel(kernel, op, taps, [&](const Index &pixel, ArrayRef<Index> channels) {
    return sumOverlaps(kernel.code, kernel.emitter, op, pixel, channels);
  });
}

/// Only Arm has a multiply-add for integers that widens them too.
static bool multipliesFloatsFaster(const Target &target) {
  return !target.has("neon") && !target.isMicrocontroller();
}

namespace {
/// Works on tiles of neighbouring pixels along the last spatial axis, which share their loads.
class WindowSchedule {
public:
  WindowSchedule(Kernel &kernel, Operation *op)
      : kernel(kernel), code(kernel.code), op(op),
        source(op, multipliesFloatsFaster(kernel.target)), window(source.window),
        space(shapeOf(op->getResult(0)).drop_front().drop_back()), width(space.back()),
        inputWidth(shapeOf(source.input).end()[-2]),
        identity(code.constant(identityOf(source.combiner, source.dtype))) {
    // A tile's sums, a row of weights and the values that slide between them share the registers.
    int64_t most =
        kernel.target.vectorRegisters >= kManyRegisters ? kBusyAccumulators : kCrowdedAccumulators;
    if (instructionsFor(kernel.emitter.results()) > kLongChain)
      most /= 2;
    int64_t widest = width.highest();
    tileSize = width.isFixed()
                   ? llvm::divideCeilSigned(widest, llvm::divideCeilSigned(widest, most))
                   : std::min(widest, most);
    if (!hasFixedRows())
      return;
    tiles = llvm::divideCeilSigned(widest, tileSize);
    while (firstInner < tiles && !isInner(firstInner))
      ++firstInner;
    for (endInner = firstInner; endInner < tiles && isInner(endInner);)
      ++endInner;
  }

  void emit() {
    if (window.sizes.back() > kMaxUnrolledTaps || tiles - (endInner - firstInner) > kMaxEdgeTiles ||
        width == 1 || !always((inputWidth > 0) | (width <= 0)))
      return emitByPixel();
    Dims shape = shapeOf(op->getResult(0));
    Dim rows = product(shape.drop_back(2));
    kernel.expect(kernel.cyclesFor(source.input, product(shape) * termsOfPixel()) / kTileSpeedUp,
                  rows);
    kernel.parallel(rows, [&](const Index &row) {
      auto [image, positions] = locatePixel(code, row, space.drop_back());
      forEachTile([&](const Index &first, int64_t count) {
        emitTile(row, image, positions, first, count);
      });
    });
  }

private:
  /// A column of the input that a tile reads.
  struct Column {
    Index position;
    /// Nothing if it is sure not to be in the padding. Else `position` is clamped.
    Element isInside;
  };
  /// By their distance from the tile's first column.
  using Columns = std::map<int64_t, Column>;

  int64_t termsOfPixel() const { return product(window.sizes) * source.groupSize; }
  bool hasFixedRows() const { return areFixed({width, inputWidth, window.low.back()}); }

  /// The input's column for a tap of the window at `position`.
  Index columnOf(const Index &position, int64_t tap) const {
    return position * window.strides.back() + (tap * window.dilations.back() - window.low.back());
  }

  /// Whether a tile is whole and all of its taps are inside the input.
  bool isInner(int64_t number) const {
    int64_t last = (number + 1) * tileSize - 1;
    return always(last < width) && columnOf(number * tileSize, 0).bounds().within(inputWidth) &&
           columnOf(last, window.sizes.back() - 1).bounds().within(inputWidth);
  }

  /// In a row of a fixed width the tiles at the edges get code of their own, with no tests.
  void forEachTile(Code::Piece body) {
    if (!hasFixedRows())
      return code.forEachPiece(width, tileSize, body);
    auto tile = [&](const Index &number) {
      Index first = number * tileSize;
      body(first, std::min(tileSize, (width - first.bounds().max).value()));
    };
    for (int64_t number : llvm::seq(firstInner))
      tile(number);
    code.loop(firstInner, endInner, tile);
    for (int64_t number : llvm::seq(endInner, tiles))
      tile(number);
  }

  /// Those that are always padding are left out.
  Columns findColumns(const Index &first, int64_t count) {
    Columns columns;
    for (int64_t pixel : llvm::seq(count)) {
      for (int64_t tap : llvm::seq(window.sizes.back())) {
        Index position = columnOf(first + pixel, tap);
        const Bounds &bounds = position.bounds();
        if (columns.contains(distanceOf(pixel, tap)) || always(bounds.max < 0) ||
            always(bounds.min >= inputWidth))
          continue;
        Element isInside = code.isWithin(position, inputWidth);
        columns[distanceOf(pixel, tap)] = {
            isInside ? code.min(code.max(position, 0), inputWidth - 1) : position, isInside};
      }
    }
    return columns;
  }
  int64_t distanceOf(int64_t pixel, int64_t tap) const {
    return pixel * window.strides.back() + tap * window.dilations.back();
  }

  /// Adds one row of taps, which lies on a `line` of the input, to each pixel of a tile.
  void addTaps(MutableArrayRef<Element> sums, const Columns &columns, const Index &line,
               const Index &outerTap, const Index &channel, int64_t member) {
    int64_t taps = window.sizes.back();
    for (auto [pixel, sum] : llvm::zip(llvm::seq(std::ssize(sums)), sums)) {
      for (int64_t tap : llvm::seq(taps)) {
        auto found = columns.find(distanceOf(pixel, tap));
        if (found == columns.end())
          continue;
        auto [column, isInside] = found->second;
        Element more = source.add(kernel.emitter, sum, line * inputWidth + column,
                                  outerTap * taps + tap, channel, member);
        sum = isInside ? select(isInside, more, sum) : more;
      }
    }
  }

  void emitTile(const Index &row, const Index &image, ArrayRef<Index> positions, const Index &first,
                int64_t count) {
    Columns columns = findColumns(first, count);
    code.forEachPiece(source.channels, kernel.lanes, [&](const Index &start, int64_t used) {
      Index channel = start + Index::lanes(used);
      auto addRow = [&](const Index &line, const Index &outerTap, Elements now) {
        for (int64_t member : llvm::seq(source.groupSize))
          addTaps(now, columns, line, outerTap, channel, member);
        return now;
      };
      Elements sums = source.forEachTap(code, image, positions,
                                        Elements(count, identity.spread(channel.width())), addRow);
      for (int64_t pixel : llvm::seq(count))
        kernel.emitter.finish(op, (row * width + first + pixel) * source.channels + channel,
                              source.finish(sums[pixel]));
    });
  }

  void emitByPixel() {
    forEachPixel(kernel, op, termsOfPixel(), [&](const Index &pixel, ArrayRef<Index> channels) {
      auto [image, positions] = locatePixel(code, pixel, space);
      Elements sums;
      for (const Index &channel : channels)
        sums.push_back(identity.spread(channel.width()));
      sums = source.forEachTap(
          code, image, positions, sums, [&](const Index &from, const Index &tap, Elements now) {
            for (int64_t member : llvm::seq(source.groupSize))
              for (auto [total, channel] : llvm::zip_equal(now, channels))
                total = source.add(kernel.emitter, total, from, tap, channel, member);
            return now;
          });
      return llvm::map_to_vector<4>(sums, [&](Element total) { return source.finish(total); });
    });
  }

  Kernel &kernel;
  Code &code;
  Operation *op;
  ChannelWindow source;
  const Window &window;
  Dims space;
  Dim width, inputWidth;
  Element identity;
  int64_t tileSize = 1, tiles = 0, firstInner = 0, endInner = 0;
};
} // namespace

void scheduleWindow(Kernel &kernel, Operation *op) { WindowSchedule(kernel, op).emit(); }

} // namespace ingot::cpu
