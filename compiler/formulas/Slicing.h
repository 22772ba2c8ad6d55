// Cutting a tensor up, and putting its slices together in another order.
//
// Where the positions are known from the sizes these are views and concatenations, which fuse.
// Otherwise they are dynamic slices and gathers.

#ifndef INGOT_COMPILER_FORMULAS_SLICING_H
#define INGOT_COMPILER_FORMULAS_SLICING_H

#include "compiler/formulas/Position.h"

namespace ingot {

/// The block of `sizes` at `starts`, which has a position for each axis. It must lie inside `x`. A
/// size of -1 reaches to the end of its axis.
Tensor sliceFrom(Tensor x, llvm::ArrayRef<Position> starts, llvm::ArrayRef<Position> sizes);
/// Consecutive parts along an axis.
Tensors split(Tensor x, int64_t axis, Dims sizes);
/// The same, for sizes that may depend on data. They must fill the axis; one may be -1, for the
/// rest.
Tensors splitUnevenly(Tensor x, int64_t axis, llvm::ArrayRef<Position> sizes);

/// Padding `a b c` by two in front gives `c b a b c` with `Reflect`, and `b a a b c` with
/// `Symmetric`.
enum class MirrorMode : uint8_t { Reflect, Symmetric };
/// The amounts, one for each axis, may not be negative or reach past one mirror image.
Tensor mirrorPad(Tensor x, Dims low, Dims high, MirrorMode mode);

/// Padding `a b c` by four in front gives `a a a a` with `Edge`, `c a b c` with `Wrap`, and `a b c
/// b` with `Reflect`.
enum class Extension : uint8_t { Edge, Wrap, Reflect };

/// Pads with elements of `x`, as far out as is wanted. A negative amount first cuts elements off.
Tensor extend(Tensor x, Dims low, Dims high, Extension extension);

/// Each slice along an axis, `times` in a row.
Tensor repeatEach(Tensor x, int64_t axis, const Dim &times);
/// Moves the elements on along an axis. Those that leave at the end come back in.
Tensor roll(Tensor x, int64_t axis, const Position &shift);
/// Reverses the first `lengths[i]` steps along `axis` of each entry `i` along `batchAxis`. The two
/// axes differ, and count from the start.
Tensor reverseSequence(Tensor x, Tensor lengths, int64_t batchAxis, int64_t axis);

} // namespace ingot

#endif
