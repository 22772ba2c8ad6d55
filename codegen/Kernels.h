// Brings lowered kernels into the library's LLVM module.

#ifndef INGOT_CODEGEN_KERNELS_H
#define INGOT_CODEGEN_KERNELS_H

#include "codegen/Machine.h"
#include "dialect/Dim.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/StringMap.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ingot {

struct Kernel {
  /// With one task, it takes the buffers and then the range of tasks. With more, it is the
  /// runtime's `Kernel`, which takes the buffers in an array.
  llvm::Function *function = nullptr;
  int64_t tasks = 1;
  /// Negative at sizes where its tasks are to stay on one thread.
  Dim isWorthSharing = 0;
};

/// Lets a function use all that a processor has.
void compileFor(const Target &target, llvm::Function &function);

/// Adds the kernels of `source`, which has been through `lower-kernels`, with `suffix` after their
/// names. They are listed by the names that launches use.
llvm::Expected<llvm::StringMap<Kernel>> addKernels(llvm::Module &module, mlir::ModuleOp source,
                                                   const Target &target, llvm::StringRef suffix);

} // namespace ingot

#endif
