// Formulas that have a case for some values of their sizes, such as an axis of one element.
//
// Where the bounds of the sizes decide the matter, only one case is built.

#ifndef INGOT_COMPILER_FORMULAS_CONDITIONS_H
#define INGOT_COMPILER_FORMULAS_CONDITIONS_H

#include "dialect/Tensor.h"

namespace ingot {

/// A boolean scalar.
Tensor whether(Builder &builder, const Condition &condition);

/// A `select`, for cases that are cheap. A call may compute both.
Tensor selectBySize(const Condition &condition, llvm::function_ref<Tensor()> ifTrue,
                    llvm::function_ref<Tensor()> ifFalse);

/// A branch, for cases that are costly or have checks. They must give one type.
Tensor branchBySize(Builder &builder, const Condition &condition,
                    llvm::function_ref<Tensor()> ifTrue, llvm::function_ref<Tensor()> ifFalse);

/// Does the part of broadcasting two tensors that only a call can decide: where both have an axis
/// that is not a plain 1, it gets one formula. Whatever is made from them then has that formula
/// too.
std::pair<Tensor, Tensor> withCommonSizes(Tensor x, Tensor y);

/// `Builder::check`, but only in a call where `matters` holds.
void checkIf(const Condition &matters, Tensor condition, const llvm::Twine &message);

} // namespace ingot

#endif
