// What the libFuzzer targets share. Each defines `fuzz`.

#ifndef INGOT_TEST_FUZZ_FUZZ_H
#define INGOT_TEST_FUZZ_FUZZ_H

#include "llvm/Support/Error.h"

namespace ingot {

void fuzz(llvm::StringRef input);

/// The path of a file in a folder of this process's own.
std::string scratchPath(llvm::StringRef name);
std::string writeScratch(llvm::StringRef name, llvm::StringRef contents);

/// An error is a fine result, once its message has been put together.
template <typename T>
bool survives(llvm::Expected<T> &result) {
  if (result)
    return true;
  llvm::toString(result.takeError());
  return false;
}

template <typename T>
bool survives(llvm::Expected<T> &&result) {
  return survives(result);
}

} // namespace ingot

#endif
