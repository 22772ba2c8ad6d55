// LLVM's part: from a finished module to machine code.

#ifndef INGOT_CODEGEN_OPTIMIZE_H
#define INGOT_CODEGEN_OPTIMIZE_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/raw_ostream.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace ingot {

/// Follows the platform's conventions, cleans up, and removes whatever no external symbol needs.
/// The kernels' loops are already what they should be, so nothing unrolls or vectorises them.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

/// This changes the module, which is of no use afterwards.
llvm::SmallVector<char, 0> emitMachineCode(llvm::Module &module, llvm::TargetMachine &machine,
                                           llvm::CodeGenFileType kind);

} // namespace ingot

#endif
