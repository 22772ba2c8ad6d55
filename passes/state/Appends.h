// Finds where a function only appends to a piece of state, as a decoder does to its key-value
// cache.
//
// The plain case is `fetch = concat(feed, new)`. A model may also keep several caches in one
// tensor, which it takes apart and stacks again, and may transpose them on the way:
//
//     fetch = stack(concat(feed[0], keys), concat(feed[1], values))

#ifndef INGOT_PASSES_STATE_APPENDS_H
#define INGOT_PASSES_STATE_APPENDS_H

#include "dialect/Tensor.h"

namespace ingot {

/// A box within a piece of state. It spans every axis whose size is not fixed.
struct StatePart {
  Shape starts, sizes;

  bool operator==(const StatePart &) const = default;
};

struct Append {
  /// Its first input is `part` of the feed, and its result becomes that part of the fetch.
  ConcatOp concat;
  StatePart part;
  /// For each axis of `concat`, the state's; -1 for one of size one.
  IntVector axes;

  /// The state's axis that grows.
  int64_t axis() { return axes[concat.getAxis()]; }
  /// Between the axes of `concat` and those of the state, for any size along the one that grows.
  Tensor toState(Tensor x);
  Tensor fromState(Tensor x);
};

/// The appends whose parts make up all of `fetch`, or none if it is computed in any other way.
llvm::SmallVector<Append, 2> findAppends(mlir::Value feed, mlir::Value fetch);

} // namespace ingot

#endif
