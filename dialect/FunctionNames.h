// The names of public functions, apart from their symbols.
//
// Variables and functions share the module's symbol table, but not their users' names: a model may
// have both a variable `step` and the function `NAME_step`. That function is then `@"step()"`.

#ifndef INGOT_DIALECT_FUNCTIONNAMES_H
#define INGOT_DIALECT_FUNCTIONNAMES_H

#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// Gives another symbol to each function that has a variable's. Whatever adds functions or named
/// variables calls this before the module is verified.
void keepFunctionsApartFromVariables(mlir::ModuleOp module);

llvm::StringRef publicNameOf(mlir::func::FuncOp function);
/// By its public name; null if there is none.
mlir::func::FuncOp findFunction(mlir::ModuleOp module, llvm::StringRef name);

} // namespace ingot

#endif
