#include "compiler/files/CompanionFile.h"

#include "compiler/files/Paths.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ingot {

static SmallString<128> realPath(const Twine &path) {
  SmallString<128> real;
  return sys::fs::real_path(path, real) ? SmallString<128>() : real;
}

static bool isInside(StringRef file, StringRef folder) {
  return !folder.empty() && file.consume_front(folder.rtrim('/')) && file.starts_with("/");
}

std::optional<std::string> findCompanionFile(StringRef modelPath, StringRef name) {
  if (sys::path::is_absolute(name) || name.contains('\0') || is_contained(split(name, '/'), ".."))
    return std::nullopt;
  StringRef folder = sys::path::parent_path(modelPath);
  std::string path = joinPath(folder, name);
  // Download caches link a model's files into one store, so a link may lead where the model's does.
  SmallString<128> real = realPath(path);
  if (real.empty() || isInside(real, realPath(folder.empty() ? "." : folder)) ||
      isInside(real, sys::path::parent_path(realPath(modelPath))))
    return path;
  return std::nullopt;
}

} // namespace ingot
