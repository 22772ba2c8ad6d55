// From an object file to a library, with no toolchain.

#ifndef INGOT_CODEGEN_LINK_H
#define INGOT_CODEGEN_LINK_H

#include "codegen/Library.h"
#include "codegen/ScratchFiles.h"

namespace ingot {

void writeStaticLibrary(llvm::raw_ostream &os, const Library &library);

/// Paths among some `ScratchFiles`.
struct SharedLibrary {
  llvm::StringRef library;
  /// Only a DLL has one.
  llvm::StringRef importLibrary;
};

/// The platform must have shared libraries.
llvm::Expected<SharedLibrary> linkSharedLibrary(const Library &library, ScratchFiles &files);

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
