// From an object file to a library, with no toolchain.

#ifndef INGOT_CODEGEN_LINK_H
#define INGOT_CODEGEN_LINK_H

#include "llvm/Support/Error.h"

namespace ingot {

/// Writes libNAME.a.
void writeStaticLibrary(llvm::raw_ostream &os, llvm::StringRef name, llvm::StringRef object);

/// Links libNAME.so into a temporary file, which lasts until `use` returns.
llvm::Error linkSharedLibrary(llvm::StringRef name, llvm::StringRef object,
                              llvm::function_ref<llvm::Error(llvm::StringRef path)> use);

} // namespace ingot

#endif
