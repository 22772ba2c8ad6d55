#include "test/fuzz/Fuzz.h"

#include "llvm/Support/FileSystem.h"

#include <fstream>

namespace ingot {
namespace {

struct Folder {
  Folder() {
    if (std::error_code code = llvm::sys::fs::createUniqueDirectory("ingot-fuzz", path))
      llvm::reportFatalUsageError(llvm::errorCodeToError(code));
  }
  ~Folder() { std::ignore = llvm::sys::fs::remove_directories(path); }

  llvm::SmallString<128> path;
};

} // namespace

std::string scratchPath(llvm::StringRef name) {
  static const Folder kFolder;
  return (kFolder.path + "/" + name).str();
}

std::string writeScratch(llvm::StringRef name, llvm::StringRef contents) {
  std::ofstream(scratchPath(name), std::ios::binary) << std::string_view(contents);
  return scratchPath(name);
}

} // namespace ingot

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  ingot::fuzz({data, size});
  return 0;
}
