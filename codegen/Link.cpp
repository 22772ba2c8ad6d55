#include "codegen/Link.h"

#include "codegen/Partition.h"

#include "lld/Common/Driver.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/COFFImportFile.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"

#include <deque>
#include <mutex>

LLD_HAS_DRIVER(coff)
LLD_HAS_DRIVER(elf)
LLD_HAS_DRIVER(wasm)

using namespace llvm;

namespace ingot {
namespace {

/// In place of a system's libraries, each format's linker is given stubs that have whatever the
/// object takes from them.
class Linker {
public:
  Linker(const Library &library, ScratchFiles &files);

  Expected<SharedLibrary> linkElf();
  Expected<SharedLibrary> linkDll();
  Expected<SharedLibrary> linkWasm();

private:
  void listSymbols(StringRef objectBytes);
  bool isOfSystem(StringRef symbol) const;
  Error addInput(Expected<StringRef> path, function_ref<Error(StringRef)> fill = nullptr);
  Error run();

  const Library &library;
  const Platform &platform;
  ScratchFiles &files;
  std::vector<std::string> imports, exports, arguments;
};

} // namespace

Linker::Linker(const Library &library, ScratchFiles &files)
    : library(library), platform(*library.machine.platform), files(files) {
  for (StringRef bytes : library.allObjects())
    listSymbols(bytes);
}

void Linker::listSymbols(StringRef objectBytes) {
  auto file = cantFail(object::ObjectFile::createObjectFile({objectBytes, ""}));
  for (object::SymbolRef symbol : file->symbols()) {
    StringRef name = cantFail(symbol.getName());
    uint32_t flags = cantFail(symbol.getFlags());
    if (!(flags & object::SymbolRef::SF_Global) || name.starts_with(hiddenPrefix(library.name)))
      continue;
    if (flags & object::SymbolRef::SF_Undefined) {
      if (isOfSystem(name) && !is_contained(imports, name))
        imports.push_back(name.str());
    } else if (name.starts_with(library.name + "_")) {
      exports.push_back(name.str());
    }
  }
}

/// Those of a C compiler's own library are not, so that needing one fails here and not at the
/// user's. But on ARM, that library is a part of the system.
bool Linker::isOfSystem(StringRef symbol) const {
  return !symbol.starts_with("_") || symbol == "__errno_location" || symbol.starts_with("__aeabi_");
}

Error Linker::addInput(Expected<StringRef> path, function_ref<Error(StringRef)> fill) {
  if (!path)
    return path.takeError();
  arguments.push_back(path->str());
  return fill ? fill(*path) : Error::success();
}

Error Linker::run() {
  for (StringRef bytes : library.allObjects())
    if (Error error = addInput(files.add(bytes)))
      return error;
  auto words = map_to_vector(arguments, [](const std::string &word) { return word.c_str(); });
  std::string messages;
  raw_string_ostream log(messages);
  const lld::DriverDef drivers[] = {
      {lld::Gnu, &lld::elf::link}, {lld::WinLink, &lld::coff::link}, {lld::Wasm, &lld::wasm::link}};
  // lld keeps its state in globals.
  static std::mutex linker;
  if (std::scoped_lock lock(linker); lld::lldMain(words, log, log, drivers).retCode != 0)
    return createStringError("cannot link the library: " + StringRef(messages).trim());
  return Error::success();
}

Expected<SharedLibrary> Linker::linkElf() {
  SharedLibrary linked;
  if (Error error = files.add("").moveInto(linked.library))
    return error;
  // Whatever its name says, the last flag has lld fill anonymous memory and then write that. If it
  // mapped the file, a disk that fills up would be a signal and not an error.
  arguments = {
      "ld.lld",      "--shared",           "--soname=" + fileNameOf(platform.shared, library.name),
      "-o",          linked.library.str(), "--no-undefined",
      "--Bsymbolic", "--eh-frame-hdr",     "-znow",
      "--threads=1", "--mmap-output-file"};
  Triple triple = library.machine.triple();
  if (triple.isAndroid())
    arguments.insert(arguments.end(), {"-zmax-page-size=16384", "-zcommon-page-size=16384"});

  // The loader looks for a symbol in every library that is needed, so any stub may have it.
  ifs::IFSStub stub;
  stub.Target.Arch = triple.isX86()   ? ELF::EM_X86_64
                     : triple.isARM() ? ELF::EM_ARM
                                      : ELF::EM_AARCH64;
  stub.Target.Endianness = ifs::IFSEndiannessType::Little;
  stub.Target.BitWidth =
      triple.isArch64Bit() ? ifs::IFSBitWidthType::IFS64 : ifs::IFSBitWidthType::IFS32;
  for (const std::string &name : imports)
    stub.Symbols.emplace_back(name);
  auto needed = to_vector(split(platform.needed, ' '));
  if (library.machine.usesOpenCl())
    needed.push_back("libOpenCL.so.1");
  for (StringRef name : needed) {
    stub.SoName = name;
    if (Error error = addInput(files.addMapped(),
                               [&](StringRef path) { return ifs::writeBinaryStub(path, stub); }))
      return error;
  }
  if (Error error = run())
    return error;
  return linked;
}

Expected<SharedLibrary> Linker::linkDll() {
  // A DLL holds the name of its file.
  SharedLibrary linked;
  if (Error error =
          files.addNamed(fileNameOf(platform.shared, library.name)).moveInto(linked.library))
    return error;
  if (Error error = files.addMapped().moveInto(linked.importLibrary))
    return error;
  // `_fltused` only asks Microsoft's C library to link its floating-point support.
  arguments = {"lld-link",
               "/dll",
               "/out:" + linked.library.str(),
               "/implib:" + linked.importLibrary.str(),
               "/noentry",
               "/nodefaultlib",
               "/lldignoreenv",
               "/machine:x64",
               "/timestamp:0",
               "/threads:1",
               "/alternatename:_fltused=" + exports.front()};
  for (const std::string &name : exports)
    arguments.push_back("/export:" + name);

  for (bool isWin32 : {true, false}) {
    std::vector<object::COFFShortExport> symbols;
    for (const std::string &name : imports)
      if (isUpper(name.front()) == isWin32)
        symbols.push_back({.Name = name});
    if (Error error = addInput(files.addMapped(), [&](StringRef path) {
          return object::writeImportLibrary(isWin32 ? "kernel32.dll" : "ucrtbase.dll", path,
                                            symbols, COFF::IMAGE_FILE_MACHINE_AMD64,
                                            /*MinGW=*/false);
        }))
      return error;
  }
  if (Error error = run())
    return error;
  return linked;
}

Expected<SharedLibrary> Linker::linkWasm() {
  SharedLibrary linked;
  StringRef allowed;
  if (Error error = files.add("").moveInto(linked.library))
    return error;
  if (Error error = files.add(join(imports, "\n")).moveInto(allowed))
    return error;
  arguments = {"wasm-ld",
               "-o",
               linked.library.str(),
               "--no-entry",
               "--strip-all",
               "--threads=1",
               "--allow-undefined-file=" + allowed.str(),
               "--export=__heap_base",
               "--stack-first",
               "-z",
               "stack-size=" + std::to_string(library.stackBytes)};
  for (const std::string &name : exports)
    arguments.push_back("--export=" + name);
  if (Error error = run())
    return error;
  return linked;
}

void writeStaticLibrary(raw_ostream &os, const Library &library) {
  Triple triple = library.machine.triple();
  bool isMicrosofts = triple.isWindowsMSVCEnvironment();
  std::deque<std::string> names;
  std::vector<NewArchiveMember> members;
  for (auto [number, bytes] : enumerate(library.allObjects())) {
    std::string stem = library.name + (number == 0 ? "" : "." + std::to_string(number));
    members.emplace_back(
        MemoryBufferRef(bytes, names.emplace_back(stem + (isMicrosofts ? ".obj" : ".o"))));
  }
  object::Archive::Kind kind = triple.isOSDarwin() ? object::Archive::K_DARWIN
                               : isMicrosofts      ? object::Archive::K_COFF
                                                   : object::Archive::K_GNU;
  cantFail(writeArchiveToStream(os, members, SymtabWritingMode::NormalSymtab, kind,
                                /*Deterministic=*/true, /*Thin=*/false));
}

Expected<SharedLibrary> linkSharedLibrary(const Library &library, ScratchFiles &files) {
  Linker linker(library, files);
  Triple triple = library.machine.triple();
  if (triple.isOSWindows())
    return linker.linkDll();
  return triple.isWasm() ? linker.linkWasm() : linker.linkElf();
}

bool isLibraryFile(StringRef path) {
  // Looking into a pipe would take its first bytes from the model's reader.
  file_magic kind;
  return sys::fs::is_regular_file(path) && !identify_magic(path, kind) &&
         is_contained({file_magic::elf_shared_object, file_magic::archive,
                       file_magic::pecoff_executable, file_magic::wasm_object},
                      kind);
}

Expected<SharedLibraryInfo> inspectSharedLibrary(StringRef contents) {
  if (identify_magic(contents) == file_magic::archive)
    return createStringError("a static library cannot be loaded; compile it with --emit shared");
  if (identify_magic(contents) != file_magic::elf_shared_object)
    return createStringError("only a shared library for Linux can be loaded");
  auto file = object::ObjectFile::createELFObjectFile({contents, ""});
  if (!file)
    return createStringError("cannot read the library: " + toString(file.takeError()));
  SetVector<StringRef> symbols;
  for (object::SymbolRef symbol :
       cast<object::ELFObjectFileBase>(**file).getDynamicSymbolIterators()) {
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
  return SharedLibraryInfo{names.front().str(), (*file)->getArch()};
}

} // namespace ingot
