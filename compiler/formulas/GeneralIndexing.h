// Gathers and scatters of whole blocks, as XLA and StableHLO define them.

#ifndef INGOT_COMPILER_FORMULAS_GENERALINDEXING_H
#define INGOT_COMPILER_FORMULAS_GENERALINDEXING_H

#include "dialect/Tensor.h"

namespace ingot {

/// How three tensors relate: an operand, the indices at which blocks of it start, and those blocks.
struct BlockAxes {
  /// Of the blocks: the axes that run through one block. The others are those of the indices.
  IntVector offsets;
  /// Of the operand: the axes along which a block has one element, and no axis.
  IntVector collapsed;
  /// Of the operand: the axis for each component of an index. Along others, blocks start at zero.
  IntVector indexed;
  /// Of the indices: the axis of the components. At their rank, an index is one number.
  int64_t components = 0;
  /// Pairs of axes of the operand and of the indices that run together.
  IntVector operandBatch, indicesBatch;
};

/// A block that would stick out of `x` is moved inside.
Tensor gatherBlocks(Tensor x, Tensor indices, Dims sizes, const BlockAxes &axes);
/// A block that would stick out of `x` is dropped. Without a combiner, blocks replace what is
/// there.
Tensor scatterBlocks(Tensor x, Tensor indices, Tensor blocks, const BlockAxes &axes,
                     std::optional<Binary> combiner);

} // namespace ingot

#endif
