// Emits the code around the kernels: launches, copies, checks and control flow.

#ifndef INGOT_CODEGEN_HOST_H
#define INGOT_CODEGEN_HOST_H

#include "codegen/Data.h"
#include "codegen/Kernels.h"

namespace ingot {

/// What the functions of one planned module share.
struct HostContext {
  llvm::Module &module;
  Constants &constants;
  const InstanceLayout &storage;
  const Target &target;
  const llvm::StringMap<Kernel> &kernels;
};

/// Gives a function of the model, the feeds, the fetches and, if it has any, the address of the
/// call's sizes. It returns a status.
llvm::Function *emitHostFunction(const HostContext &context, mlir::func::FuncOp source,
                                 const llvm::Twine &name);

/// The error that a failed check leaves.
std::string messageOf(CheckOp check);
std::string messageOf(RequireOp requirement);
/// Whether it follows from the call's sizes alone, so that a failure is the caller's mistake.
bool isOnArguments(RequireOp requirement);

} // namespace ingot

#endif
