// Einstein sums, as batched `matmul`s between transposes.
//
//   "bij,bjk->bik"    b is in both operands and the result: a batch axis
//                     j is in both operands only: contracted
//   "ii->i"           a label that an operand repeats takes a diagonal, and in the result makes one
//   "...i->..."       a label that nothing else has is summed over; an ellipsis stands for the rest

#ifndef INGOT_COMPILER_FORMULAS_EINSUM_H
#define INGOT_COMPILER_FORMULAS_EINSUM_H

#include "dialect/Tensor.h"

namespace ingot {

/// Operands are contracted from left to right. Without a "->", the result has the ellipsis and then
/// the labels that occur once, in alphabetical order.
Tensor einsum(llvm::StringRef equation, llvm::ArrayRef<Tensor> operands);

} // namespace ingot

#endif
