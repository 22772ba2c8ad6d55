// Splits the kernels of a large module off into modules that threads can compile at once.
//
// The split follows from the code alone, so the library's bytes do not depend on the cores.

#ifndef INGOT_CODEGEN_PARTITION_H
#define INGOT_CODEGEN_PARTITION_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ingot {

/// Starts the hidden symbols by which the objects of the library `name` call each other. No name in
/// C can clash with those.
inline std::string hiddenPrefix(llvm::StringRef name) { return (name + "_.").str(); }

/// The bitcode of each partition, and none if `module` is small. Otherwise it keeps only
/// declarations of `kernels`.
std::vector<llvm::SmallVector<char, 0>> splitOffKernels(llvm::Module &module,
                                                        llvm::ArrayRef<llvm::Function *> kernels,
                                                        llvm::StringRef name);

/// Runs `job` for each number below `count`, on all the cores that the process may use.
void runOnAllCores(size_t count, llvm::function_ref<void(size_t)> job);

} // namespace ingot

#endif
