// Puts paths together, and takes them apart.

#ifndef INGOT_COMPILER_FILES_PATHS_H
#define INGOT_COMPILER_FILES_PATHS_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

namespace ingot {

/// An empty folder is the current one.
inline std::string joinPath(llvm::StringRef folder, const llvm::Twine &name) {
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, name);
  return std::string(path);
}

/// The file of that name in the folder that `path` is in.
inline std::string pathBeside(llvm::StringRef path, const llvm::Twine &name) {
  return joinPath(llvm::sys::path::parent_path(path), name);
}

/// In lower case, with its dot.
inline std::string extensionOf(llvm::StringRef path) {
  return llvm::sys::path::extension(path).lower();
}

} // namespace ingot

#endif
