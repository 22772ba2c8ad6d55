// A Winograd convolution as one kernel, which takes a block of tiles through both transforms and
// the products while it is in the cache.

#ifndef INGOT_KERNELS_CPU_WINOGRADCHAIN_H
#define INGOT_KERNELS_CPU_WINOGRADCHAIN_H

#include "dialect/Target.h"

namespace ingot {

struct WinogradChain {
  static constexpr size_t kAnchors = 3;

  /// Nothing unless `op` is the output transform of a packed product of an input transform.
  static std::optional<WinogradChain> endingIn(mlir::Operation *op);

  /// The tiles in a block.
  int64_t blockTiles(const Target &target) const;
  /// Whether a block fits the cache and the whole does not.
  bool isWorthOneKernel(const Target &target) const;

  WinogradInputOp input;
  PackedMatMulOp product;
  WinogradOutputOp output;
};

} // namespace ingot

#endif
