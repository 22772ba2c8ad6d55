// Tensors that are functions of the index. They are built on `iota`, so they fuse into their users
// and take no memory.

#ifndef INGOT_COMPILER_FORMULAS_GENERATORS_H
#define INGOT_COMPILER_FORMULAS_GENERATORS_H

#include "dialect/SizeFinder.h"

namespace ingot {

/// The numbers `start`, `start + delta`, ... that come before `limit`. All three are scalars of one
/// type, and `delta` must lead there.
Tensor range(Tensor start, Tensor limit, Tensor delta, SizeFinder &finder);
/// The same, but empty where `delta` leads away from `limit`.
Tensor rangeOrEmpty(Tensor start, Tensor limit, Tensor delta, SizeFinder &finder);

/// `count` evenly spaced numbers, from the scalar `start` to exactly `stop`.
Tensor linSpace(Tensor start, Tensor stop, Dim count);
/// Inserts an axis of size `depth`, with `on` at each index and `off` elsewhere. An index outside
/// `[0, depth)` gives only `off`.
Tensor oneHot(Tensor indices, Dim depth, int64_t axis, Tensor on, Tensor off);

} // namespace ingot

#endif
