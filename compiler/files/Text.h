// Text files, in the encodings that editors and spreadsheets save.

#ifndef INGOT_COMPILER_FILES_TEXT_H
#define INGOT_COMPILER_FILES_TEXT_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace ingot {

/// Text as UTF-8 without a byte order mark, or nothing if `bytes` are not text. Bytes that are not
/// valid UTF-8 stay as they are. The result points into `bytes` or into `storage`.
std::optional<llvm::StringRef> decodeText(llvm::StringRef bytes, std::string &storage);

} // namespace ingot

#endif
