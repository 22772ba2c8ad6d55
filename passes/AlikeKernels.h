#ifndef INGOT_PASSES_ALIKEKERNELS_H
#define INGOT_PASSES_ALIKEKERNELS_H

#include "dialect/Ops.h"

namespace ingot {

/// Where many fusions differ only in scalar constants and in where their slices start, as the steps
/// of an unrolled loop do, makes inputs of those numbers. One kernel then serves them all.
void parameterizeAlike(llvm::ArrayRef<FusionOp> fusions);

} // namespace ingot

#endif
