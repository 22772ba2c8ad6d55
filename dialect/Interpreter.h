// Runs a function on tensors op by op. It is the reference that compiled code is compared with.

#ifndef INGOT_DIALECT_INTERPRETER_H
#define INGOT_DIALECT_INTERPRETER_H

#include "dialect/Ops.h"

#include "llvm/Support/Error.h"

namespace ingot {

/// The results of `function`, whose derivatives must have been generated. They may share elements
/// with the arguments and the constants. A failed check is an error that names its node. `print`
/// writes to `log`.
llvm::Expected<llvm::SmallVector<Array>> interpret(mlir::func::FuncOp function,
                                                   llvm::ArrayRef<Array> arguments,
                                                   llvm::raw_ostream &log = llvm::errs());

} // namespace ingot

#endif
