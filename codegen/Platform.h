// The systems and architectures that a library can be compiled for.

#ifndef INGOT_CODEGEN_PLATFORM_H
#define INGOT_CODEGEN_PLATFORM_H

#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace ingot {

struct Platform {
  /// Takes any of the usual spellings of a triple.
  static llvm::Expected<const Platform &> find(const llvm::Triple &triple);

  /// The triple as the manual spells it, and as LLVM does.
  llvm::StringLiteral name, triple;
  /// Its name in runtime/CMakeLists.txt.
  llvm::StringLiteral runtime;
  /// Its least processor, and then others to suggest.
  llvm::StringLiteral processors;
  /// The files of a static library, of a shared one, and of what a program links to use that. `*`
  /// stands for the model's name. The second is empty if there are no shared libraries.
  llvm::StringLiteral archive, shared, import;
  /// What a program that links the archive needs too.
  llvm::StringLiteral linkFlags;
  /// What a shared library needs.
  llvm::StringLiteral needed;

  llvm::StringRef leastProcessor() const { return processors.split(", ").first; }
};

/// One of a platform's files, for the model of that name.
std::string fileNameOf(llvm::StringRef pattern, llvm::StringRef name);

} // namespace ingot

#endif
