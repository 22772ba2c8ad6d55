// Keeps LLVM 22 from miscompiling masked loads for AVX and AVX2.

#ifndef INGOT_CODEGEN_FENCEMASKS_H
#define INGOT_CODEGEN_FENCEMASKS_H

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace ingot {

/// There a lane of a mask is its sign bit. If instruction selection finds that a register's mask is
/// constant, as for the unused half of a long vector, it may leave other bits set in the false
/// lanes, and then takes them for true. This hides every computed mask from it.
void fenceMasks(llvm::Module &module, const llvm::TargetMachine &machine);

} // namespace ingot

#endif
