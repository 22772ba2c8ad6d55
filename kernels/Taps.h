// Loops over the taps of a sliding window that leave out those in the padding.

#ifndef INGOT_KERNELS_TAPS_H
#define INGOT_KERNELS_TAPS_H

#include "kernels/Emitter.h"

namespace ingot {

/// A `pool` or a `conv` whose channels stay in the lanes: each channel of a result combines that
/// channel of a window, or the few channels of its group.
struct ChannelWindow {
  /// With `prefersFloats`, integers are summed as floats where that is exact.
  explicit ChannelWindow(mlir::Operation *op, bool prefersFloats = false);

  /// Is given the input's pixel and the tap, both row-major over the axes visited so far.
  using Tap = llvm::function_ref<Elements(const Index &pixel, const Index &tap, Elements)>;
  /// Visits the taps along the first `positions.size()` spatial axes of one image.
  Elements forEachTap(Code &code, const Index &image, llvm::ArrayRef<Index> positions,
                      const Elements &initial, Tap body) const;
  /// `total` with one more tap of one member of the channel's group.
  Element add(Emitter &emitter, Element total, const Index &pixel, const Index &tap,
              const Index &channel, int64_t member = 0) const;
  /// The op's result, from the total of all taps.
  Element finish(Element total) const { return dtypeOf(input) == dtype ? total : truncate(total); }

  mlir::Value input;
  /// Null for a pool.
  mlir::Value filter;
  Window window;
  Binary combiner = Binary::Add;
  Dim channels;
  int64_t groupSize = 1;
  /// Of a total.
  DType dtype;
};

/// The image that a row-major position over `[batch, space...]` is in, and where in it.
std::pair<Index, llvm::SmallVector<Index, 4>> locatePixel(Code &code, Index pixel, Dims space);

/// The sums of an `overlap_add` at one pixel, for each of `channels`.
Elements sumOverlaps(Code &code, Emitter &emitter, OverlapAddOp op, const Index &pixel,
                     llvm::ArrayRef<Index> channels);

} // namespace ingot

#endif
