#ifndef INGOT_PASSES_SIMPLIFY_SIZEARITHMETIC_H
#define INGOT_PASSES_SIMPLIFY_SIZEARITHMETIC_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// Replaces what a graph computes from its shapes by `ingot.size` and constants, and a check of
/// that by `ingot.require`, so that neither takes a kernel. The old ops are left as dead code.
void foldSizeArithmetic(mlir::ModuleOp module);

} // namespace ingot

#endif
