// What passes tell the code generator for OpenCL.

#ifndef INGOT_KERNELS_OPENCL_ATTRIBUTES_H
#define INGOT_KERNELS_OPENCL_ATTRIBUTES_H

#include "llvm/ADT/StringRef.h"

namespace ingot::opencl {

//===------------------------------------------------------------------------------------------===//
// From `count-on-host`. Both are sizes.
//===------------------------------------------------------------------------------------------===//

/// On a `predicate` or a `define_size`: its value, in place of its operand's.
constexpr llvm::StringLiteral kFormulaAttr = "ingot.formula";
/// On the `define_size` that opens a loop's body: the loop runs this often, whatever its condition,
/// and the size numbers its iterations.
constexpr llvm::StringLiteral kTripsAttr = "ingot.trips";

//===------------------------------------------------------------------------------------------===//
// From `generate-gpu-kernels`
//===------------------------------------------------------------------------------------------===//

/// On a kernel, which has no body: its variants, each a dictionary with a label and the functions
/// that are its stages. First come the default and the other candidates, and then fallbacks with
/// ever smaller work-groups, down to none.
constexpr llvm::StringLiteral kVariantsAttr = "ingot.variants", kLabelKey = "label",
                              kStagesKey = "stages";
/// On a kernel: how many of its variants are candidates.
constexpr llvm::StringLiteral kCandidatesAttr = "ingot.candidates";

// A stage takes the kernel's buffers and then the workspace. It has its count of work-items in
// `ingot.tasks`, and its share of the operations in `ingot.flops`.

/// Its work-items cooperate in groups of this size. Without it, groups of any size will do.
constexpr llvm::StringLiteral kGroupSizeAttr = "ingot.group_size";
/// The most terms that one of its work-items takes one after another.
constexpr llvm::StringLiteral kChainAttr = "ingot.chain";

/// The memory space of what a work-group shares. Other stack memory is a work-item's own.
constexpr unsigned kLocalMemory = 3;

/// Starts the name of a function that adds up the products of the four bytes of two words. An "s"
/// or a "u" for the sign of each word's bytes follows.
constexpr llvm::StringLiteral kDotPrefix = "ingot.dot_";

} // namespace ingot::opencl

#endif
