#include "kernels/cpu/Tile.h"

#include "llvm/Support/MathExtras.h"

namespace ingot {

/// Rows that are not evenly spaced need an address register each.
constexpr int64_t kMaxScatteredRows = 8;
/// Past these, code grows and nothing is gained.
constexpr int64_t kMaxRows = 14, kMaxVectors = 8;

/// Tiles of many heights are about as fast. Those that divide this leave fewest rows over in the
/// sizes that calls tend to have.
constexpr int64_t kRoundRows = 24;

/// The cycles for one step along the depth, on a core that starts two multiply-adds and two loads
/// in a cycle.
static double stepCycles(int64_t rows, int64_t vectors) {
  if (rows == 0 || vectors == 0)
    return 0;
  // Loads are never quite free, and the vectors tend to come from further away than the scalars.
  constexpr double kScalarLoad = 0.1, kVectorLoad = 0.15, kLoop = 0.2;
  auto r = static_cast<double>(rows), v = static_cast<double>(vectors);
  return std::max(r * v, r + v) / 2 + kScalarLoad * r + kVectorLoad * v + kLoop;
}

Tile chooseTile(const Target &target, DType dtype, const Dim &rows, const Dim &rowRun,
                const Dim &columns, std::optional<int64_t> width, int64_t temporaries) {
  int64_t lanes = lanesOf(target, dtype),
          allVectors = llvm::divideCeilSigned(columns.highest(), lanes);
  int64_t fewest = width ? llvm::divideCeilSigned(*width, lanes) : 1;
  int64_t most = width ? fewest : std::min(allVectors, kMaxVectors);
  // Half of the last panel is padding, on average, if only a call knows the columns.
  constexpr int64_t kMaxPaddedVectors = 2;
  if (!width && !columns.isFixed())
    most = std::min(most, kMaxPaddedVectors);
  Tile best{1, width.value_or(lanes), std::numeric_limits<double>::infinity()};
  for (int64_t vectors = fewest; vectors <= most; ++vectors) {
    for (int64_t height = 1; height <= std::min(rows.highest(), kMaxRows); ++height) {
      // One operand is held while the other streams through a single register.
      if (height * vectors + (height == 1 ? 0 : vectors) + 1 + temporaries > target.vectorRegisters)
        break;
      bool scattered = rowRun != rows && !divides(height, rowRun);
      if ((scattered && height > kMaxScatteredRows) ||
          (!rows.isFixed() && kRoundRows % height != 0))
        continue;
      int64_t panels = allVectors / vectors, tiles = rows.highest() / height;
      auto strip = [&](int64_t tall) {
        return static_cast<double>(panels) * stepCycles(tall, vectors) +
               stepCycles(tall, allVectors % vectors);
      };
      constexpr double kAddressing = 1.03;
      // The rows that the largest size happens to leave over say nothing about the others.
      int64_t rest = rows.highest() % height;
      double cycles = static_cast<double>(tiles) * strip(height) +
                      (rows.isFixed() ? strip(rest)
                                      : strip(height) * static_cast<double>(rest) /
                                            static_cast<double>(height));
      cycles *= scattered ? kAddressing : 1;
      if (cycles < best.cycles)
        best = {height, width.value_or(vectors * lanes), cycles};
    }
  }
  if (always(columns < lanes)) {
    // The lanes that the columns leave take further steps along the depth.
    auto used = static_cast<int64_t>(llvm::PowerOf2Ceil(columns.highest()));
    best.columns = width.value_or(used);
    best.cycles *= static_cast<double>(used) / static_cast<double>(lanes);
  }
  return best;
}

} // namespace ingot
