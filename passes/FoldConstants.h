#ifndef INGOT_PASSES_FOLDCONSTANTS_H
#define INGOT_PASSES_FOLDCONSTANTS_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// The work of the `fold-constants` pass, for passes that end with it.
void foldConstants(mlir::ModuleOp module);

} // namespace ingot

#endif
