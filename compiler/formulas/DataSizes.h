// Sizes that depend on data.
//
// Masking boxes and their scores by one mask counts it twice. Both counts get one name here, so
// the two results have the same shape at compile time, and combining them needs no check.

#ifndef INGOT_COMPILER_FORMULAS_DATASIZES_H
#define INGOT_COMPILER_FORMULAS_DATASIZES_H

#include "dialect/SizeFinder.h"

namespace ingot {

/// The size that an integer scalar is, clamped to `[0, limit]`. It is a new name only if it does
/// not follow from other sizes, and has not been computed in the same way before.
Dim countedSize(Tensor count, const Dim &limit);
/// The same, but a count outside that range is an error with `message`.
Dim checkedSize(Tensor count, const Dim &limit, const llvm::Twine &message);
/// The same for a count that is seldom above `usual`, but has no limit. Its room is that or
/// `--max-size`, whichever is more.
Dim unlimitedSize(Tensor count, const Dim &usual = 0);
/// The elements of a small tensor of integers, which must not be negative where they depend on
/// data.
Shape toSizes(Tensor integers, SizeFinder &finder);

/// `Builder::check`, but a condition that follows from sizes is proved, or checked without a
/// kernel.
void ensure(Tensor condition, const llvm::Twine &message, SizeFinder &finder);
void ensure(Tensor condition, const llvm::Twine &message);

/// A vector of sizes as `i64`, with its -1, if it has one, replaced so that their product is the
/// scalar `total`. A call in which there is no such shape fails.
Tensor completeShape(Tensor sizes, Tensor total);

} // namespace ingot

#endif
