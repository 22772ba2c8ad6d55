// Where values stand in an order. For the largest elements see `topK` and `firstExtreme` (argmax).

#ifndef INGOT_COMPILER_FORMULAS_SEARCHES_H
#define INGOT_COMPILER_FORMULAS_SEARCHES_H

#include "dialect/Tensor.h"

namespace ingot {

/// Like `topK`, but the smallest elements, smallest first. NaN counts as infinity.
Tensor bottomK(Tensor x, const Dim &count);

/// The element at place `n` of each slice along the last axis, were it sorted. The elements that
/// equal the result share its gradient.
Tensor nthElement(Tensor x, Dim n, bool isFromLargest);
/// Whether fewer than `k` of each row's `[batch, classes]` scores beat its target's. False for a
/// target out of range, and for a row that is not all finite.
Tensor inTopK(Tensor scores, Tensor targets, Tensor k);
/// For each of a matrix of values, how many elements of its sorted row stand in `relation` to it,
/// as `i64`: `Lt` gives the lower bound, and `Le` the upper.
Tensor searchSorted(Tensor sorted, Comparison relation, Tensor values);
/// The `i64` places of a vector's elements, or of a matrix's rows, in ascending order (argsort).
/// Equal ones keep their order, and NaN comes first.
Tensor sortedOrder(Tensor keys);
/// How many of the boundaries each element is not below, as `i32`.
Tensor bucketize(Tensor x, llvm::ArrayRef<double> boundaries);

} // namespace ingot

#endif
