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

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): the runtimes' names.
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  ingot::fuzz({data, size});
  return 0;
}

/// LLVM and libprotobuf are not instrumented, so they undo none of their headers' poisoning.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0";
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
