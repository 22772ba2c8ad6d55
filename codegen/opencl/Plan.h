// Emits what an OpenCL library has in place of machine code.

#ifndef INGOT_CODEGEN_OPENCL_PLAN_H
#define INGOT_CODEGEN_OPENCL_PLAN_H

#include "codegen/Interface.h"
#include "codegen/opencl/Steps.h"

namespace llvm {
class Function;
} // namespace llvm

namespace ingot::opencl {

/// Hands a call of the interface's function `number` to the runtime.
llvm::Function *emitEntry(llvm::Module &module, Constants &constants, FunctionInfo info,
                          size_t number, CallKind kind);

/// The address of the runtime's `Plan`.
llvm::Constant *emitPlan(llvm::Module &module, Constants &constants, const Interface &interface,
                         const InstanceLayout &storage, const Script &script);

} // namespace ingot::opencl

#endif
