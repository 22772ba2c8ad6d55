// Checking indices, and taking slices at them along one axis.
//
// The dialect's `gather` never reads outside its operand, whatever the indices are. Where a wrong
// index must be an error, it goes through `checkedIndices` first.

#ifndef INGOT_COMPILER_FORMULAS_INDICES_H
#define INGOT_COMPILER_FORMULAS_INDICES_H

#include "dialect/Tensor.h"

namespace ingot {

/// The slice at an integer scalar along an axis, which keeps a size of one.
Tensor lineAt(Tensor x, int64_t axis, Tensor position);
/// Takes slices at indices known at compile time, as a view where their pattern allows.
Tensor take(Tensor x, Ints indices, int64_t axis);
/// `sliceAxis` by a step that need not be a number. The slices must lie within `x`.
Tensor takeEvenly(Tensor x, int64_t axis, const Dim &start, const Dim &count, const Dim &step);
/// `slices` holds `count` slices for each row, and `rows`, which broadcasts to `indices`, is the
/// shape that the rows have. Each row takes the slices at its `indices` among its own.
Tensor gatherByRow(Tensor slices, Dim count, Dims rows, Tensor indices);
/// The inverse: each row writes its `updates` among its own slices. An index outside them is
/// dropped.
Tensor scatterByRow(Tensor slices, const Dim &count, Dims rows, Tensor indices, Tensor updates,
                    std::optional<Binary> combiner);
/// For each slice along the last axis of `x`, the elements at its own `indices`.
Tensor takeAlongLast(Tensor x, Tensor indices);

/// `conform` for the first axes of `x`, which must go with indices of the shape `leading`.
Tensor conformLeading(Tensor x, Dims leading);
/// Integers of any type as `i64`.
Tensor toIndices(Tensor indices);
/// The indices as `i64`, after a check at run time that they lie in `[0, limit)`.
Tensor checkedIndices(Tensor indices, Dim limit, llvm::StringRef what = "an index");

} // namespace ingot

#endif
