#include "compiler/driver/Output.h"

#include "codegen/Identifiers.h"
#include "codegen/Link.h"
#include "codegen/WebModule.h"
#include "compiler/files/InputFile.h"
#include "compiler/files/OutputFile.h"
#include "compiler/files/Paths.h"

using llvm::Error;
using llvm::StringRef;

namespace ingot {

Error OutputOptions::check(const Platform &platform) const {
  if (!tfcompile.name.empty() && !llvm::all_of(llvm::split(tfcompile.name, "::"), isIdentifier))
    return usageError("--cpp-class " + tfcompile.name + ": write a name like Graph or foo::Graph");
  if (isShared && platform.shared.empty())
    return usageError("--emit shared: a library for " + platform.name + " can only be static");
  return Error::success();
}

std::string OutputOptions::libraryPath(const Library &library) const {
  const Platform &platform = *library.machine.platform;
  return joinPath(folder, fileNameOf(isShared ? platform.shared : platform.archive, library.name));
}

static Error addCopy(OutputFiles &files, StringRef from, StringRef to) {
  auto contents = readFile(from);
  return contents ? files.add(to, (*contents)->getBuffer()) : contents.takeError();
}

static Error addWebModule(OutputFiles &files, const Library &library, StringRef folder) {
  if (Error error = files.add(joinPath(folder, library.name + ".mjs"), generateWebModule(library)))
    return error;
  // For an import of NAME.mjs, TypeScript looks only for the second.
  for (StringRef suffix : {".d.ts", ".d.mts"})
    if (Error error = files.add(joinPath(folder, library.name + suffix), generateWebTypes(library)))
      return error;
  return Error::success();
}

static Error addLibrary(OutputFiles &files, const Library &library, const OutputOptions &options) {
  std::string path = options.libraryPath(library);
  if (!options.isShared)
    return files.add(path, [&](llvm::raw_ostream &os) { writeStaticLibrary(os, library); });
  ScratchFiles scratch;
  llvm::Expected<SharedLibrary> linked = linkSharedLibrary(library, scratch);
  if (!linked)
    return linked.takeError();
  if (Error error = addCopy(files, linked->library, path))
    return error;
  if (StringRef import = library.machine.platform->import; !import.empty())
    return addCopy(files, linked->importLibrary,
                   joinPath(options.folder, fileNameOf(import, library.name)));
  return library.machine.triple().isWasm() ? addWebModule(files, library, options.folder)
                                           : Error::success();
}

Error writeLibrary(const Library &library, const OutputOptions &options) {
  if (Error error = options.check(*library.machine.platform))
    return error;
  llvm::Expected<std::string> header = generateHeader(library, options.tfcompile);
  if (!header)
    return header.takeError();
  OutputFiles files;
  if (Error error = files.add(joinPath(options.folder, library.name + ".h"), *header))
    return error;
  if (Error error = addLibrary(files, library, options))
    return error;
  if (library.externalWeights)
    if (Error error = files.add(joinPath(options.folder, library.name + ".weights"),
                                [&](llvm::raw_ostream &os) { library.externalWeights->write(os); }))
      return error;
  return files.commit();
}

} // namespace ingot
