// Cutting a tensor up, and putting its slices together in another order.
//
// Where the positions are known at compile time these are views and concatenations, which fuse.
// Otherwise they are dynamic slices and gathers.

#ifndef INGOT_COMPILER_FORMULAS_SLICING_H
#define INGOT_COMPILER_FORMULAS_SLICING_H

#include "compiler/formulas/Position.h"

namespace ingot {

/// The block of `sizes` at `starts`, which has a position for each axis. It must lie inside `x`.
Tensor sliceFrom(Tensor x, llvm::ArrayRef<Position> starts, Dims sizes);
/// Consecutive parts along an axis.
Tensors split(Tensor x, int64_t axis, Dims sizes);

/// Padding `a b c` by two in front gives `c b a b c` with `Reflect`, and `b a a b c` with
/// `Symmetric`.
enum class MirrorMode : uint8_t { Reflect, Symmetric };
/// The amounts, one for each axis, may not be negative or reach past one mirror image.
Tensor mirrorPad(Tensor x, Dims low, Dims high, MirrorMode mode);

/// Moves the elements on along an axis that is not empty. Those that leave at the end come back in.
Tensor roll(Tensor x, int64_t axis, const Position &shift);
/// Reverses the first `lengths[i]` steps along `axis` of each entry `i` along `batchAxis`. The two
/// axes differ, and count from the start.
Tensor reverseSequence(Tensor x, Tensor lengths, int64_t batchAxis, int64_t axis);

} // namespace ingot

#endif
