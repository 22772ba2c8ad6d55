// Keeps LLVM from looking into the formulas of run-time sizes.

#ifndef INGOT_CODEGEN_FREEZESIZES_H
#define INGOT_CODEGEN_FREEZESIZES_H

#include "llvm/IR/Module.h"

namespace ingot {

/// Strength reduction leaves a multiplication in a loop if its stride holds a division by a size,
/// and spends long on spelling out the other quotients anew before each loop. Behind a `freeze`,
/// which costs no instruction, a quotient or a maximum is just some integer.
void freezeSizes(llvm::Module &module);

} // namespace ingot

#endif
