// The block of a matrix product that is kept in registers.

#ifndef INGOT_KERNELS_CPU_TILE_H
#define INGOT_KERNELS_CPU_TILE_H

#include "dialect/Dim.h"
#include "dialect/Target.h"

namespace ingot {

struct Tile {
  int64_t rows = 1, columns = 1;
  /// What the whole product is expected to take for each step along its depth.
  double cycles = 0;
};

/// The elements in one of the CPU's vectors. Narrow types take as many as float32 does, so that a
/// kernel has one length of vector.
inline int64_t lanesOf(const Target &target, DType dtype) {
  int64_t bytes = std::max<int64_t>(bytesOf(dtype), sizeof(float));
  return std::max<int64_t>(target.vectorBytes / bytes, 1);
}

/// The fastest tile for a product of `rows` by `columns`, of a given `width` if that is fixed. The
/// left operand's rows are evenly spaced in runs of `rowRun`. Sizes count at their highest. A
/// step needs `temporaries` more registers than a multiply-add does.
Tile chooseTile(const Target &target, DType dtype, const Dim &rows, const Dim &rowRun,
                const Dim &columns, std::optional<int64_t> width = std::nullopt,
                int64_t temporaries = 0);

/// The accumulators that keep the multiply-add units busy: two units, four cycles each.
constexpr int64_t kBusyAccumulators = 8;

} // namespace ingot

#endif
