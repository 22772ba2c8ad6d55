#include "codegen/Link.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace ingot {
namespace {

/// lld works on files. These go away with this object, or on a fatal signal.
class ScratchFiles {
public:
  ScratchFiles() = default;
  ScratchFiles(const ScratchFiles &) = delete;
  ScratchFiles &operator=(const ScratchFiles &) = delete;
  ~ScratchFiles() {
    for (const std::string &path : paths) {
      [[maybe_unused]] std::error_code ignored = sys::fs::remove(path);
      sys::DontRemoveFileOnSignal(path);
    }
  }

  /// Adds a file to `paths`.
  Error add(StringRef contents) {
    int descriptor = -1;
    SmallString<128> path;
    std::error_code problem = sys::fs::createTemporaryFile("ingot", "", descriptor, path);
    if (!problem) {
      sys::RemoveFileOnSignal(paths.emplace_back(path));
      raw_fd_ostream file(descriptor, /*shouldClose=*/true);
      file << contents;
      file.close();
      problem = file.error();
      file.clear_error();
    }
    return problem ? cannotWrite(path, problem) : Error::success();
  }

  Error addStub(const ifs::IFSStub &stub) {
    if (Error error = add(""))
      return error;
    // LLVM writes these few kilobytes through a mapping, where a full disk is a signal.
    constexpr uint64_t kRoom = 256 << 10;
    ErrorOr<sys::fs::space_info> space = sys::fs::disk_space(paths.back());
    if (space && space->capacity != 0 && space->available < kRoom)
      return cannotWrite(paths.back(), std::make_error_code(std::errc::no_space_on_device));
    return ifs::writeBinaryStub(paths.back(), stub);
  }

  std::vector<std::string> paths;

private:
  static Error cannotWrite(StringRef path, std::error_code problem) {
    return createStringError("cannot write a temporary file in " + sys::path::parent_path(path) +
                             ": " + problem.message() + "; set TMPDIR to another folder");
  }
};

/// A stand-in for the C library, with the symbols that the object takes from it. Those of a C
/// compiler's own library are left out, so that needing one fails here and not at the user's.
ifs::IFSStub stubFor(StringRef object) {
  auto file = cantFail(object::ELF64LEObjectFile::create({object, ""}));
  ifs::IFSStub stub;
  stub.Target.Arch = file.getELFFile().getHeader().e_machine;
  stub.Target.Endianness = ifs::IFSEndiannessType::Little;
  stub.Target.BitWidth = ifs::IFSBitWidthType::IFS64;
  for (object::SymbolRef symbol : file.symbols()) {
    StringRef name = cantFail(symbol.getName());
    bool isOfLibc = !name.starts_with("_") || name == "__errno_location";
    if ((cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined) && isOfLibc)
      stub.Symbols.emplace_back(name.str());
  }
  return stub;
}

} // namespace

void writeStaticLibrary(raw_ostream &os, StringRef name, StringRef object) {
  std::string memberName = name.str() + ".o";
  NewArchiveMember member(MemoryBufferRef(object, memberName));
  cantFail(writeArchiveToStream(os, member, SymtabWritingMode::NormalSymtab, object::Archive::K_GNU,
                                /*Deterministic=*/true, /*Thin=*/false));
}

Error linkSharedLibrary(StringRef name, StringRef object, function_ref<Error(StringRef)> use) {
  ScratchFiles files;
  if (Error error = files.add(""))
    return error;
  if (Error error = files.add(object))
    return error;
  // The loader looks for a symbol in every library that is needed, so any stub may have it.
  ifs::IFSStub stub = stubFor(object);
  SmallVector<const char *> libraries = {"libm.so.6", "libpthread.so.0", "libc.so.6"};
  if (any_of(stub.Symbols, [](const ifs::IFSSymbol &symbol) { return symbol.Name == "clFinish"; }))
    libraries.push_back("libOpenCL.so.1");
  for (const char *library : libraries) {
    stub.SoName = library;
    if (Error error = files.addStub(stub))
      return error;
  }

  std::string soname = "--soname=lib" + name.str() + ".so";
  // Whatever its name says, the last flag has lld fill anonymous memory and then write that. If it
  // mapped the file, a disk that fills up would be a signal and not an error.
  std::vector<const char *> arguments = {
      "ld.lld",         "--shared", soname.c_str(), "--no-undefined",     "--Bsymbolic",
      "--eh-frame-hdr", "-znow",    "--threads=1",  "--mmap-output-file", "-o"};
  for (const std::string &path : files.paths)
    arguments.push_back(path.c_str());
  std::string messages;
  raw_string_ostream log(messages);
  // lld keeps its state in globals.
  static std::mutex linker;
  if (std::scoped_lock lock(linker);
      lld::lldMain(arguments, log, log, {{lld::Gnu, &lld::elf::link}}).retCode != 0)
    return createStringError("cannot link the library: " + StringRef(messages).trim());
  return use(files.paths.front());
}

bool isLibraryFile(StringRef path) {
  // Looking into a pipe would take its first bytes from the model's reader.
  file_magic kind;
  return sys::fs::is_regular_file(path) && !identify_magic(path, kind) &&
         (kind == file_magic::elf_shared_object || kind == file_magic::archive);
}

Expected<SharedLibraryInfo> inspectSharedLibrary(StringRef contents) {
  if (identify_magic(contents) == file_magic::archive)
    return createStringError("a static library cannot be loaded; compile it with --emit shared");
  auto file = object::ELF64LEObjectFile::create({contents, ""});
  if (!file)
    return createStringError("cannot read the library: " + toString(file.takeError()));
  SetVector<StringRef> symbols;
  for (object::SymbolRef symbol : file->getDynamicSymbolIterators()) {
    Expected<StringRef> name = symbol.getName();
    if (!name)
      return createStringError("cannot read the library: " + toString(name.takeError()));
    symbols.insert(*name);
  }
  SmallVector<StringRef> names;
  for (StringRef name : symbols)
    if (name.consume_back("_memory_size") && symbols.contains((name + "_write_variable").str()))
      names.push_back(name);
  if (names.size() != 1)
    return createStringError("this is no library that 'ingot compile' wrote");
  return SharedLibraryInfo{names.front().str(), file->getArch()};
}

} // namespace ingot
