// The most stack that a call of a library can take.

#ifndef INGOT_CODEGEN_STACKUSAGE_H
#define INGOT_CODEGEN_STACKUSAGE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace ingot {

/// For a library with no threads, in which only `NAME_call` calls through a pointer.
class StackUsage {
public:
  /// Has the code generator report the frames of the module's functions. A function that calls
  /// itself does so at most `recursion` deep.
  StackUsage(llvm::Module &module, int64_t recursion);

  /// Once the code is generated. It includes an allowance for the C library.
  int64_t mostBytes();

private:
  int64_t bytesFrom(const llvm::Function &function);

  llvm::Module &module;
  int64_t recursion;
  /// The context's diagnostic handler fills it in.
  const llvm::StringMap<int64_t> *frames;
  llvm::DenseMap<const llvm::Function *, int64_t> totals;
};

} // namespace ingot

#endif
