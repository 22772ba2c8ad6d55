// Keeps a call that fails halfway from leaving state that later calls would take for whole.

#ifndef INGOT_PASSES_STATE_GUARD_H
#define INGOT_PASSES_STATE_GUARD_H

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// On each function that has state, from `keep-state` until `plan-memory`: the names of the
/// variables in which it replaces something. Appending past the state's length replaces nothing.
constexpr llvm::StringLiteral kReplacesAttr = "ingot.replaces";

/// State is updated in place, since saving it first would cost a copy in every call. So if a check
/// can fail after such an update, a hidden flag is cleared before the update and set again at the
/// end, and every function with state checks it first. Memory must be planned.
void guardState(mlir::ModuleOp module);

} // namespace ingot

#endif
