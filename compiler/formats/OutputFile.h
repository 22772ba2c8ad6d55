// Files that appear whole or not at all.

#ifndef INGOT_COMPILER_FORMATS_OUTPUTFILE_H
#define INGOT_COMPILER_FORMATS_OUTPUTFILE_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

#include <string>
#include <vector>

namespace ingot {

/// Files that replace what their paths hold together. Until `commit` they are temporary files
/// beside their targets, which go away with this object or on a fatal signal.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;
  ~OutputFiles();

  /// Creates the folders that `path` needs. A device or a pipe is written to at once.
  llvm::Error add(const llvm::Twine &path, llvm::function_ref<void(llvm::raw_ostream &)> write);
  llvm::Error add(const llvm::Twine &path, llvm::StringRef contents);

  /// If one file cannot be put in place, the earlier files come back.
  llvm::Error commit();

private:
  struct Pending {
    std::string path;
    llvm::sys::fs::TempFile file;
  };
  std::vector<Pending> pending;
};

/// Writes a single file in the same way.
llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents);

} // namespace ingot

#endif
