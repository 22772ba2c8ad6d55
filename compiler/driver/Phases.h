// The passes that take one form of a model, for one target, to kernels.

#ifndef INGOT_COMPILER_DRIVER_PHASES_H
#define INGOT_COMPILER_DRIVER_PHASES_H

#include "compiler/driver/Options.h"
#include "passes/Phase.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace ingot {

using PassList = std::vector<std::unique_ptr<mlir::Pass>>;

/// The passes of the phases from `first` to `last`, each followed by its check. Those from
/// `Phase::Lowered` on need the module to have a target, whose device is `options.device`. With
/// `isPiece`, the module is for one of several batch sizes, which are to share their weights.
PassList passesOf(Phase first, Phase last, const CompileOptions &options, bool isPiece = false);

/// Takes a frontend's module through `Phase::Imported` alone, for code that only tries whether a
/// selection imports. Gives null for null, and after reporting errors to the module's context.
mlir::OwningOpRef<mlir::ModuleOp> expandRequests(mlir::OwningOpRef<mlir::ModuleOp> module);

} // namespace ingot

#endif
