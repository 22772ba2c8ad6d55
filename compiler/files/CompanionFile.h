// A file that a model names, such as one with its weights.

#ifndef INGOT_COMPILER_FILES_COMPANIONFILE_H
#define INGOT_COMPILER_FILES_COMPANIONFILE_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace ingot {

/// The path of the file that the model at `modelPath` calls `name`, whether or not it exists.
/// Nothing if it is outside the model's folder, since a model must not read other files.
std::optional<std::string> findCompanionFile(llvm::StringRef modelPath, llvm::StringRef name);

} // namespace ingot

#endif
