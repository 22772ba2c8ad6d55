#include "kernels/opencl/Tiling.h"

using namespace mlir;

namespace ingot::opencl {

/// The blocks that the default is chosen from. The largest takes 32 multiply-adds for 12 loads,
/// and 8 KiB of local memory for float32.
constexpr std::pair<int64_t, int64_t> kBlocks[] = {{8, 4}, {4, 4}, {4, 2}, {2, 2}, {2, 1}, {1, 1}};

/// Devices differ in their registers and their local memory, and only a device can tell.
constexpr Tiling kOtherCandidates[] = {
    {{8, 8}, {8, 8}}, {{8, 8}, {8, 4}},   {{8, 4}, {8, 4}},
    {{8, 2}, {8, 2}}, {{16, 4}, {16, 4}}, {{16, 8}, {16, 4}},
};
/// A smaller product takes the time of its launch, whatever its tiles.
constexpr int64_t kMinTunedOperations = 2'000'000;

/// A shorter part would spend its time on handing its sums on.
constexpr int64_t kMinPartSteps = 2 * kStripSteps;
/// What a load from local memory costs.
constexpr double kLocalLoadCost = 2;

std::string Tiling::describe() const {
  std::string text = llvm::formatv("{0}x{1} by {2}", down.extent(), across.extent(), groupSize());
  return parts == 1 ? text : llvm::formatv("{0}, {1} parts", text, parts).str();
}

Tiling chooseTiling(Kernel &kernel, ArrayRef<Tiling> tilings) {
  if (kernel.operations.highest() < kMinTunedOperations)
    tilings = tilings.take_front();
  return tilings[kernel.choose(llvm::map_to_vector(tilings, std::mem_fn(&Tiling::describe)))];
}

namespace {
/// Judges tilings at the largest sizes.
struct TilingModel {
  int64_t itemsOf(const Tiling &tiling) const {
    Dim tiles = ceilDiv(product.rows, tiling.down.extent()) *
                ceilDiv(product.columns, tiling.across.extent());
    return std::max<int64_t>(
        (product.batches * tiles * tiling.groupSize() * tiling.parts).highest(), 1);
  }
  int64_t resultBytes() const { return (product.results() * bytesOf(product.dtype)).highest(); }
  int64_t chainOf(const Tiling &tiling) const {
    return ceilDiv(product.steps, tiling.parts).highest();
  }

  /// With blocks no larger than the product needs, and with the depth whole.
  Tiling fitted(Tiling tiling) const {
    for (const auto &[side, size] :
         {std::pair{&tiling.down, product.rows}, {&tiling.across, product.columns}})
      while (side->block > 1 && always(2 * size <= side->extent()))
        side->block /= 2;
    return tiling;
  }

  /// With the parts that give about `items`, as far as the depth allows.
  Tiling split(Tiling tiling, int64_t items) const {
    tiling.parts = 1;
    int64_t steps = product.steps.highest();
    int64_t wanted = partsToFill(items, itemsOf(tiling), steps);
    tiling.parts =
        std::max<int64_t>(std::min({wanted, steps / kMinPartSteps, mostPartsOf(resultBytes())}), 1);
    return tiling;
  }

  Tiling splitIfWorthIt(const Tiling &tiling) const {
    return isWorthSplitting(itemsOf(tiling), chainOf(tiling), operations)
               ? split(tiling, kBusyItems)
               : tiling;
  }

  /// Whether it leaves the device idle, and then its time.
  std::pair<bool, double> costOf(const Tiling &tiling) const {
    auto rows = static_cast<double>(tiling.down.block),
         columns = static_cast<double>(tiling.across.block);
    double step = rows * columns + (rows + columns) * kLocalLoadCost;
    double cost = step * static_cast<double>(chainOf(tiling)) *
                  static_cast<double>(std::max(itemsOf(tiling), kBusyItems));
    // Each part's sums are written and read again.
    if (tiling.parts > 1)
      cost += kLaunchCost + 2 * kByteCost * static_cast<double>(tiling.parts * resultBytes());
    return {leavesIdle(itemsOf(tiling), operations), cost};
  }

  const Operands &product;
  int64_t operations;
};
} // namespace

SmallVector<Tiling> listTilings(const Operands &product, int64_t groupSize, int64_t operations) {
  TilingModel model{product, operations};
  auto usual = llvm::map_to_vector(kBlocks, [&](auto block) {
    return model.splitIfWorthIt(
        model.fitted({{kItemsDown, block.first}, {groupSize / kItemsDown, block.second}}));
  });
  Tiling best =
      *std::ranges::min_element(usual, {}, [&](auto &each) { return model.costOf(each); });
  SmallVector<Tiling> tilings = {best};
  if (groupSize != kGroupSize)
    return tilings;

  auto offer = [&](const Tiling &tiling) {
    if (!llvm::is_contained(tilings, tiling))
      tilings.push_back(tiling);
  };
  for (const Tiling &other : kOtherCandidates)
    offer(model.splitIfWorthIt(model.fitted(other)));
  // For a device that is far smaller than the one assumed, and one that is far larger.
  constexpr int64_t kLargerDevice = 4;
  offer(model.split(best, 1));
  offer(model.split(best, kLargerDevice * kBusyItems));
  return tilings;
}

} // namespace ingot::opencl
