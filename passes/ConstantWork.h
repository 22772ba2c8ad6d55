#ifndef INGOT_PASSES_CONSTANTWORK_H
#define INGOT_PASSES_CONSTANTWORK_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// Emits a remark for each node whose work on constants alone folding has left to run time.
void explainConstantWork(mlir::ModuleOp module);

} // namespace ingot

#endif
