// From an object file to a library, with no toolchain.

#ifndef INGOT_CODEGEN_LINK_H
#define INGOT_CODEGEN_LINK_H

#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace ingot {

/// Writes libNAME.a.
void writeStaticLibrary(llvm::raw_ostream &os, llvm::StringRef name, llvm::StringRef object);

/// Links libNAME.so into a temporary file, which lasts until `use` returns.
llvm::Error linkSharedLibrary(llvm::StringRef name, llvm::StringRef object,
                              llvm::function_ref<llvm::Error(llvm::StringRef path)> use);

struct SharedLibraryInfo {
  /// The prefix of its symbols.
  std::string name;
  llvm::Triple::ArchType arch;
};

/// Whether the file holds machine code, such as a library, and so no model.
bool isLibraryFile(llvm::StringRef path);
/// Fails unless those are the bytes of a shared library that holds one model.
llvm::Expected<SharedLibraryInfo> inspectSharedLibrary(llvm::StringRef contents);

} // namespace ingot

#endif
