// Sampling images of `[batch, space..., channels]` at positions that are data, with any number of
// spatial axes, and the layers that are made of that. Pixel `i` lies at position `i`. Results are
// in at least float32.

#ifndef INGOT_COMPILER_FORMULAS_GRIDSAMPLING_H
#define INGOT_COMPILER_FORMULAS_GRIDSAMPLING_H

#include "dialect/Tensor.h"

namespace ingot {

enum class GridFilter : uint8_t { Nearest, Linear, Cubic };

/// What lies beyond the edges of the pixels `a b c d`.
enum class GridEdge : uint8_t {
  /// `0 0 | a b c d | 0 0`
  Zeros,
  /// `a a | a b c d | d d`
  Repeat,
  /// `c b | a b c d | c b`
  Reflect,
  /// `b a | a b c d | d c`
  Symmetric,
};

struct GridOptions {
  GridFilter filter = GridFilter::Linear;
  GridEdge edge = GridEdge::Zeros;
  /// Combines the weighted pixels of a sample.
  Binary combiner = Binary::Add;
  /// The image of each sample, which broadcasts to the positions. Without it, their first axis is
  /// the batch.
  Tensor owners = {};
};

/// `positions` has a tensor for each spatial axis. They broadcast together, and the result has
/// their shape and then the channels.
Tensor sampleImages(Tensor images, llvm::ArrayRef<Tensor> positions, const GridOptions &options);

/// A convolution each of whose taps is moved by `offsets`, which are `[batch, groups, positions...,
/// taps, axes]`, and weighted by `mask` if there is one, which lacks the last axis. Neighbouring
/// channels form those groups.
Tensor deformableConv(Tensor x, Tensor filter, const Window &window, Tensor offsets, Tensor mask);

/// Regions of interest (RoIs) in images of two spatial axes.
struct ImageRegions {
  /// `[regions, 2]` each, in the order y, x: the first corner, and the size.
  Tensor corners, sizes;
  /// `[regions]`: the image of each, which is checked at run time.
  Tensor owners;
};

/// Cuts each region into `bins` along the two axes, and gives `[regions, bins..., channels]`: the
/// average of a grid of bilinear samples in each bin, or with `Max` the largest of their terms. The
/// grid has `samples` along each axis, or if that is zero, one for each pixel.
Tensor roiAlign(Tensor images, const ImageRegions &regions, Dims bins, int64_t samples,
                Binary combiner);
/// The same with the largest pixel that each bin touches, or zero. Regions are whole pixels.
Tensor roiMaxPool(Tensor images, const ImageRegions &regions, Dims bins);

} // namespace ingot

#endif
