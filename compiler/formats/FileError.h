// An error in, or about, a file.

#ifndef INGOT_COMPILER_FORMATS_FILEERROR_H
#define INGOT_COMPILER_FORMATS_FILEERROR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <string>

namespace ingot {

/// Its text is a whole diagnostic: `path: error: message`, or `path:line:column: error: message`.
struct FileError : llvm::ErrorInfo<FileError> {
  FileError(std::string path, std::string description, unsigned line = 0, unsigned column = 0)
      : path(std::move(path)), description(std::move(description)), line(line), column(column) {}

  void log(llvm::raw_ostream &os) const override;
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  static char ID; // NOLINT(readability-identifier-naming): LLVM looks for this name.

  std::string path, description;
  /// Counted from one; zero if the error has no position.
  unsigned line, column;
};

llvm::Error fileError(const llvm::Twine &path, const llvm::Twine &description);
/// Puts an error that names no file yet into `path`, with `prefix` before its text.
llvm::Error inFile(const llvm::Twine &path, llvm::Error error, const llvm::Twine &prefix = "");

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(const llvm::Twine &path);

/// Text from a file, made safe for a terminal: control characters and bytes that are not UTF-8
/// become `\xNN`, except for those in `kept`.
std::string printable(llvm::StringRef text, llvm::StringRef kept = "");

} // namespace ingot

#endif
