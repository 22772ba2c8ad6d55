// How a product is shared out among work-groups and their items.

#ifndef INGOT_KERNELS_OPENCL_TILING_H
#define INGOT_KERNELS_OPENCL_TILING_H

#include "kernels/opencl/Kernel.h"
#include "kernels/opencl/Operands.h"

namespace ingot::opencl {

/// The steps of a strip, which for float32 are a cache line of each row.
constexpr int64_t kStripSteps = 16;
/// The neighbours that one instruction loads from local memory. A longer block is whole runs.
constexpr int64_t kLocalRun = 4;
/// The items of a usual group along the rows.
constexpr int64_t kItemsDown = 8;

struct Tiling {
  /// Along the rows or the columns of a tile: the group's items, and the sums that each has.
  struct Side {
    int64_t items, block;

    int64_t extent() const { return items * block; }
    bool operator==(const Side &) const = default;
  };

  int64_t groupSize() const { return down.items * across.items; }
  /// "64x32 by 64, 3 parts"
  std::string describe() const;
  bool operator==(const Tiling &) const = default;

  Side down, across;
  /// The stretches of the depth that are summed apart.
  int64_t parts = 1;
};

/// The tilings that are worth timing on a device. The first, which has groups of `groupSize`, is
/// the one that `Costs.h` expects to be best. `operations` include the epilogue's.
llvm::SmallVector<Tiling> listTilings(const Operands &product, int64_t groupSize,
                                      int64_t operations);

/// Offers `tilings` as the kernel's candidates, and gives that of this variant.
Tiling chooseTiling(Kernel &kernel, llvm::ArrayRef<Tiling> tilings);

} // namespace ingot::opencl

#endif
