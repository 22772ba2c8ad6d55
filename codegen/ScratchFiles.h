// Temporary files, for lld and for other processes.

#ifndef INGOT_CODEGEN_SCRATCHFILES_H
#define INGOT_CODEGEN_SCRATCHFILES_H

#include "llvm/Support/Error.h"

#include <list>

namespace ingot {

/// They go away with this object, or on a fatal signal. The paths last as long.
class ScratchFiles {
public:
  ScratchFiles() = default;
  ScratchFiles(const ScratchFiles &) = delete;
  ScratchFiles &operator=(const ScratchFiles &) = delete;
  ~ScratchFiles();

  llvm::Expected<llvm::StringRef> add(llvm::function_ref<void(llvm::raw_ostream &)> write);
  llvm::Expected<llvm::StringRef> add(llvm::StringRef contents);
  /// An empty file for a few kilobytes that LLVM will write through a mapping, where a full disk is
  /// a signal.
  llvm::Expected<llvm::StringRef> addMapped();
  /// The path for a file whose name matters. It does not exist yet.
  llvm::Expected<llvm::StringRef> addNamed(llvm::StringRef name);

private:
  llvm::StringRef keep(llvm::StringRef path);

  /// The newest first, so that a folder follows its files.
  std::list<std::string> paths;
};

} // namespace ingot

#endif
