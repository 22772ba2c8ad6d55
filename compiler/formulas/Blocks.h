// Repeating a tensor, and moving blocks of pixels between the axes of `[batch, space...,
// channels]`.
//
// Each is a reshape that splits axes, a transpose or a broadcast, and a reshape that joins them.
// With blocks of 2 by 2, `[1,4,6,3]` becomes `[1,2,3,12]` by `spaceToDepth` and `[4,2,3,3]` by
// `spaceToBatch`.

#ifndef INGOT_COMPILER_FORMULAS_BLOCKS_H
#define INGOT_COMPILER_FORMULAS_BLOCKS_H

#include "dialect/Tensor.h"

namespace ingot {

/// Repeats `x` as a whole, `multiples[i]` times along each axis `i`.
Tensor tile(Tensor x, Dims multiples);

/// For images. The channels are in the order `[block row, block column, depth]` (DCR).
Tensor spaceToDepth(Tensor x, int64_t block);
/// Whether a channel's number has the depth before the place in the block (CRD) or after it (DCR).
enum class DepthOrder : uint8_t { First, Last };
/// The inverse, which is also called a pixel shuffle.
Tensor depthToSpace(Tensor x, int64_t block, DepthOrder order = DepthOrder::Last);

/// Each list has an entry for each of the first axes after the batch.
struct SpatialBlocks {
  IntVector sizes;
  /// What `spaceToBatch` pads with zeros first, and `batchToSpace` crops last.
  Shape low, high;
};

/// Each place in a block becomes a batch of its own, which makes a dilated convolution a plain one.
Tensor spaceToBatch(Tensor x, const SpatialBlocks &blocks);
Tensor batchToSpace(Tensor x, const SpatialBlocks &blocks);

} // namespace ingot

#endif
