#include "compiler/files/OutputFile.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/files/Paths.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <unistd.h>

namespace ingot {

namespace fs = llvm::sys::fs;

using Writer = llvm::function_ref<void(llvm::raw_ostream &)>;

static llvm::Error cannotWrite(const llvm::Twine &path, std::error_code code) {
  return fileError(path, "cannot write the file: " + code.message());
}

/// A stream that is destroyed with an error set ends the program, so the error is taken out.
static std::error_code writeTo(llvm::raw_fd_ostream &os, Writer write) {
  // A limit on the size of files is then an error like a full disk, not the end of the program.
  struct sigaction ignore = {}, previous = {};
  ignore.sa_handler = SIG_IGN;
  ::sigaction(SIGXFSZ, &ignore, &previous);
  write(os);
  os.flush();
  ::sigaction(SIGXFSZ, &previous, nullptr);
  std::error_code code = os.error();
  os.clear_error();
  return code;
}

/// For what a rename must not replace, such as /dev/null. A folder fails to open.
static llvm::Error writeInPlace(llvm::StringRef path, Writer write) {
  std::error_code code;
  llvm::raw_fd_ostream os(path, code);
  if (!code)
    code = writeTo(os, write);
  return code ? cannotWrite(path, code) : llvm::Error::success();
}

std::string backupPathOf(llvm::StringRef path) {
  return pathBeside(path, ".ingot-old-" + llvm::sys::path::filename(path));
}

static void discard(llvm::StringRef temporary) {
  std::ignore = fs::remove(temporary);
  llvm::sys::DontRemoveFileOnSignal(temporary);
}

OutputFiles::~OutputFiles() {
  for (const Pending &output : pending)
    discard(output.temporary);
}

llvm::Error OutputFiles::add(const llvm::Twine &path, Writer write) {
  llvm::SmallString<128> target(path.str());
  if (fs::exists(target)) {
    if (!fs::is_regular_file(target))
      return writeInPlace(target, write);
    // A symbolic link stays, and the file behind it changes.
    if (std::error_code code = fs::real_path(path, target))
      return cannotWrite(path, code);
  } else if (llvm::StringRef folder = llvm::sys::path::parent_path(target); !folder.empty()) {
    if (std::error_code code = fs::create_directories(folder))
      return cannotWrite(path, code);
  }

  // fs::TempFile would also replace each '%' in the names of the folders.
  llvm::SmallString<32> name;
  fs::createUniquePath(".ingot-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
  std::string temporary = pathBeside(target, name);
  int descriptor = -1;
  if (std::error_code code = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew))
    return cannotWrite(path, code);
  llvm::sys::RemoveFileOnSignal(temporary);
  llvm::scope_exit close([&] { ::close(descriptor); });
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false);
  std::error_code code = writeTo(os, write);
  // Some file systems find out that they are full only when the data goes to the disk.
  if (!code && ::fdatasync(descriptor) != 0 && errno != EINVAL)
    code = llvm::errnoAsErrorCode();
  if (code) {
    discard(temporary);
    return cannotWrite(path, code);
  }
  pending.push_back({target.str().str(), temporary});
  return llvm::Error::success();
}

llvm::Error OutputFiles::add(const llvm::Twine &path, llvm::StringRef contents) {
  return add(path, [&](llvm::raw_ostream &os) { os << contents; });
}

llvm::Error OutputFiles::commit() {
  sigset_t all, before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, &before);
  llvm::scope_exit unblock([&] { ::pthread_sigmask(SIG_SETMASK, &before, nullptr); });

  struct Replaced {
    std::string path, backup;
    bool existed;
  };
  std::vector<Replaced> replaced;
  std::error_code code;
  for (const Pending &output : pending) {
    replaced.push_back({output.path, backupPathOf(output.path), fs::exists(output.path)});
    std::ignore = fs::remove(replaced.back().backup);
    // Without hard links there is no way back, which is no reason not to go on.
    std::ignore = fs::create_hard_link(output.path, replaced.back().backup);
    if ((code = fs::rename(output.temporary, output.path)))
      break;
  }
  for (const Replaced &file : replaced) {
    if (code)
      std::ignore = file.existed ? fs::rename(file.backup, file.path) : fs::remove(file.path);
    std::ignore = fs::remove(file.backup);
  }
  for (const Pending &output : std::exchange(pending, {}))
    discard(output.temporary);
  return code ? cannotWrite(replaced.back().path, code) : llvm::Error::success();
}

llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents) {
  OutputFiles files;
  if (llvm::Error error = files.add(path, contents))
    return error;
  return files.commit();
}

llvm::Error checkWritable(const llvm::Twine &path) {
  // Opening a pipe would end the input of its reader.
  if (bool isSpecial = false; !fs::is_other(path, isSpecial) && isSpecial)
    return llvm::Error::success();
  return OutputFiles().add(path, "");
}

} // namespace ingot
