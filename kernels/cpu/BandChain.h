// A depthwise convolution or a pool in one kernel with the product before it, the one after it, or
// both. An image passes through them a band of lines at a time, so what lies between stays in
// cache.

#ifndef INGOT_KERNELS_CPU_BANDCHAIN_H
#define INGOT_KERNELS_CPU_BANDCHAIN_H

#include "dialect/Target.h"

namespace ingot {

struct BandChain {
  /// Nothing unless the anchors are a window with a product on one side or on both.
  static std::optional<BandChain> of(llvm::ArrayRef<mlir::Operation *> anchors);

  /// Whether each product works on whole lines of an image that is too large for the cache, and
  /// little is computed twice.
  bool isWorthOneKernel(const Target &target) const;
  /// The lines of the window's result in a band, and those of its input that they need.
  int64_t bandLines(const Target &target) const;
  int64_t inputLines(int64_t lines) const;
  Window shape() const;

  /// Either product may be null.
  mlir::Operation *expand = nullptr, *window = nullptr, *project = nullptr;
};

} // namespace ingot

#endif
