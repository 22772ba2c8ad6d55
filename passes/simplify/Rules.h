// The rewrites of the `simplify` pass. Each gives a simpler tensor with the op's value, or builds
// nothing and gives no tensor. None hides a NaN or an infinity, or changes the sign of a zero
// other than by reordering a sum. Each holds at all values of the sizes, zero among them.

#ifndef INGOT_PASSES_SIMPLIFY_RULES_H
#define INGOT_PASSES_SIMPLIFY_RULES_H

#include "dialect/Tensor.h"

namespace ingot {

Tensor simplifyPointwise(Builder &builder, mlir::Operation *op);
Tensor simplifyMovement(Builder &builder, mlir::Operation *op);
Tensor simplifyCombination(Builder &builder, mlir::Operation *op);
Tensor simplifyLevels(Builder &builder, mlir::Operation *op);
/// The one rule that rounds differently: it multiplies out cubes and fourth powers.
Tensor expandSmallPower(Builder &builder, mlir::Operation *op);

/// The same op on other operands. Its result has `dtype` and `shape`.
Tensor reapply(mlir::Operation *op, llvm::ArrayRef<Tensor> operands, DType dtype, Dims shape);

/// The scalar that every element of `value` is, if that is a constant.
std::optional<Array> uniformElement(mlir::Value value);

/// Whether every element of `value` has the bits of `scalar`.
bool isAll(mlir::Value value, const Array &scalar);

/// The input of a broadcast with the rank of its result, or any other value as it is.
Tensor withoutRepeats(Builder &builder, mlir::Value value);

/// The shape of what `withoutRepeats` gives.
Shape shapeWithoutRepeats(mlir::Value value);

} // namespace ingot

#endif
