// From levels or sums to other levels, in fewer steps than a model writes.

#ifndef INGOT_PASSES_NARROW_REQUANTIZATION_H
#define INGOT_PASSES_NARROW_REQUANTIZATION_H

#include "dialect/Tensor.h"

namespace ingot {

/// Null unless the op follows only ops that move or pick quantised elements. Those then work on the
/// new levels.
Tensor quantizeBeforeMoving(QuantizeOp op, Builder &builder);
/// Null unless the op's input is a clamped linear function of integers. Its factors then take the
/// op's scale, and its bounds the op's.
Tensor mergeScales(QuantizeOp op, Builder &builder);
/// Null unless the op's input is a costly function of one byte.
Tensor lookUpInTable(QuantizeOp op, Builder &builder);

} // namespace ingot

#endif
