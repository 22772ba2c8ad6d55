#include "codegen/ScratchFiles.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

namespace ingot {

static Error cannotWriteBeside(StringRef path, std::error_code problem) {
  return createStringError("cannot write a temporary file in " + sys::path::parent_path(path) +
                           ": " + problem.message() + "; set TMPDIR to another folder");
}

ScratchFiles::~ScratchFiles() {
  for (const std::string &path : paths) {
    std::ignore = sys::fs::remove(path);
    sys::DontRemoveFileOnSignal(path);
  }
}

StringRef ScratchFiles::keep(StringRef path) {
  sys::RemoveFileOnSignal(paths.emplace_front(path));
  return paths.front();
}

Expected<StringRef> ScratchFiles::add(function_ref<void(raw_ostream &)> write) {
  int descriptor = -1;
  SmallString<128> path;
  if (std::error_code problem = sys::fs::createTemporaryFile("ingot", "", descriptor, path))
    return cannotWriteBeside(path, problem);
  StringRef kept = keep(path);
  raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  write(file);
  file.close();
  std::error_code problem = file.error();
  file.clear_error();
  if (problem)
    return cannotWriteBeside(path, problem);
  return kept;
}

Expected<StringRef> ScratchFiles::add(StringRef contents) {
  return add([&](raw_ostream &os) { os << contents; });
}

Expected<StringRef> ScratchFiles::addMapped() {
  Expected<StringRef> path = add("");
  if (!path)
    return path;
  constexpr uint64_t kRoom = 256 << 10;
  ErrorOr<sys::fs::space_info> space = sys::fs::disk_space(*path);
  if (space && space->capacity != 0 && space->available < kRoom)
    return cannotWriteBeside(*path, std::make_error_code(std::errc::no_space_on_device));
  return path;
}

Expected<StringRef> ScratchFiles::addNamed(StringRef name) {
  SmallString<128> path;
  if (std::error_code problem = sys::fs::createUniqueDirectory("ingot", path))
    return cannotWriteBeside(path, problem);
  keep(path);
  sys::path::append(path, name);
  return keep(path);
}

} // namespace ingot
