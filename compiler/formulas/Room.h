// Takes tensors across the edge of a branch or a loop when their sizes cannot come along.
//
// A size that is defined in a region means nothing outside it, and a loop carries values of one
// type. So such a tensor travels in the first corner of a buffer that has *room* for it, beside
// scalars from which the other side defines sizes of its own. Only that corner is read and written.

#ifndef INGOT_COMPILER_FORMULAS_ROOM_H
#define INGOT_COMPILER_FORMULAS_ROOM_H

#include "dialect/Tensor.h"

namespace ingot {

/// Whether a size can be used just before `op`.
bool isValidBefore(mlir::Operation *op, const Dim &size);
/// A size that is at least as large, in the names that are valid just before `op` and in `others`.
Dim boundBefore(mlir::Operation *op, const Dim &size, Dims others = {});
/// The larger of two sizes, as one of them wherever that can be proved.
Dim larger(const Dim &lhs, const Dim &rhs);

/// `buffer` with `x` in its first corner.
Tensor storeIn(Tensor buffer, Tensor x);
/// The same in a new buffer of zeros.
Tensor withRoom(Tensor x, Dims room);
/// The first corner of a buffer, which the caller knows to have room for `shape`.
Tensor cornerOf(Tensor buffer, Dims shape);

/// A size that is never below `lowest` or above `limit`, from an integer scalar.
Dim defineSizeBetween(Tensor value, int64_t lowest, const Dim &limit);

/// The elements of a small tensor of integers or booleans, as far as they follow from sizes.
using KnownElements = llvm::SmallVector<std::optional<Dim>>;

Tensor fromElements(Builder &builder, DType dtype, Dims shape, Dims elements);
/// `x`, made again so that a `SizeFinder` sees what is `known` of it, as it does not in a result of
/// a branch or a loop.
Tensor withKnownElements(Tensor x, const KnownElements &known);

} // namespace ingot

#endif
