// Proves that a model treats the rows of a batch independently, so that a batch of any size can be
// run in pieces of fixed sizes.

#ifndef INGOT_COMPILER_DRIVER_ROWS_H
#define INGOT_COMPILER_DRIVER_ROWS_H

#include "codegen/Interface.h"

namespace ingot {

/// Takes a model, as primitives, that was imported with the unbounded size `batch` for each `?`.
/// Gives its interface, with -1 in place of that size; or reports the op that mixes rows, or whose
/// work depends on their number.
mlir::FailureOr<Interface> proveRowsIndependent(mlir::ModuleOp module, const Dim &batch);

} // namespace ingot

#endif
