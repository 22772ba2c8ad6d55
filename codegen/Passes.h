#ifndef INGOT_CODEGEN_PASSES_H
#define INGOT_CODEGEN_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ingot {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "codegen/Passes.h.inc"

/// Adds every dialect that the stages from `generate-kernels` on may hold.
void registerKernelDialects(mlir::DialectRegistry &registry);

} // namespace ingot

#endif
