// ingot compile

#include "codegen/Header.h"
#include "codegen/Identifiers.h"
#include "codegen/Link.h"
#include "compiler/formats/FileError.h"
#include "compiler/formats/Model.h"
#include "compiler/formats/OutputFile.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/Flags.h"
#include "tools/ingot/TrainingFlags.h"

#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace ingot {
namespace {

std::string describeBytes(int64_t bytes) {
  if (bytes < 1000)
    return std::to_string(bytes) + " B";
  double amount = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; amount >= 1000; amount /= 1000)
    ++unit;
  return llvm::formatv("{0:F1} {1}B", amount, StringRef("kMGTPE")[unit]);
}

class Compile {
public:
  explicit Compile(Command command)
      : model(command), training(command, TrainingFlags::Use::Compile) {
    command.option("--name", "NAME", name,
                   "Prefix of the files and symbols (default: the model's)");
    command.option("-o,--output", "DIR", folder, "Where to write (default: here)");
    command.option("--emit", "KIND", kind, "static for libNAME.a (default), shared for libNAME.so")
        .oneOf({"static", "shared"});
    command.option("--cpp-class,--cpp_class", "CLASS", className,
                   "Add a class like tfcompile's to the header, such as foo::Graph");
    command.flag("-q,--quiet", isQuiet, "Leave out the closing summary");
    addCompileFlags(command, options);
  }

  Error run() {
    if (Error error = checkFlags())
      return error;
    if (Error error = training.resolve(model.selection))
      return error;
    if (Error error = model.resolve())
      return error;
    Expected<Library> library = model.compile(options);
    if (!library)
      return library.takeError();
    if (Error error = write(*library))
      return error;
    if (!isQuiet)
      summarize(library->sizes);
    return Error::success();
  }

private:
  Error checkFlags() {
    options.name =
        name.empty() ? toIdentifier(llvm::sys::path::stem(StringRef(model.path).rtrim('/'))) : name;
    if (!isIdentifier(options.name) || options.name.front() == '_')
      return usageError("--name " + name + ": use letters, digits and '_', and a letter first");
    if (StringRef(options.name).equals_insensitive("ingot"))
      return usageError("the header's own types are named after ingot; give another --name");
    if (!className.empty() && !llvm::all_of(llvm::split(className, "::"), isIdentifier))
      return usageError("--cpp-class " + className + ": write a name like Graph or foo::Graph");
    if (options.target == "reference")
      return usageError("--target reference has no library to write; use it with 'ingot run'");
    return Error::success();
  }

  std::string pathOf(const llvm::Twine &file) const {
    llvm::SmallString<128> path(folder);
    llvm::sys::path::append(path, file);
    return std::string(path);
  }

  std::string libraryPath() const {
    return pathOf("lib" + options.name + (kind == "shared" ? ".so" : ".a"));
  }

  Error addLibrary(OutputFiles &files, const Library &library) const {
    if (kind == "static")
      return files.add(libraryPath(), [&](llvm::raw_ostream &os) {
        writeStaticLibrary(os, library.name, library.objectBytes());
      });
    return linkSharedLibrary(library.name, library.objectBytes(), [&](StringRef linked) {
      auto contents = readFile(linked);
      return contents ? files.add(libraryPath(), (*contents)->getBuffer()) : contents.takeError();
    });
  }

  Error write(const Library &library) const {
    TfcompileClass tfcompile = model.tfcompile;
    tfcompile.name = className;
    Expected<std::string> header =
        generateHeader(library.name, library.interface, library.machine, tfcompile);
    if (!header)
      return header.takeError();
    OutputFiles files;
    if (Error error = files.add(pathOf(library.name + ".h"), *header))
      return error;
    if (Error error = addLibrary(files, library))
      return error;
    return files.commit();
  }

  void summarize(const ProgramSizes &sizes) const {
    llvm::outs() << printable(libraryPath()) << ": " << sizes.kernels
                 << (sizes.kernels == 1 ? " kernel, " : " kernels, ")
                 << describeBytes(sizes.weightBytes) << " of weights, "
                 << describeBytes(sizes.arenaBytes) << " of arena";
    if (sizes.variableBytes > 0)
      llvm::outs() << ", " << describeBytes(sizes.variableBytes) << " of variables";
    llvm::outs() << '\n';
  }

  ModelFlags model;
  TrainingFlags training;
  CompileOptions options;
  std::string name, folder, kind = "static", className;
  bool isQuiet = false;
};

} // namespace

void addCompileCommand(Command program) {
  program
      .addCommand("compile", "Write a C header and a library that compute a model",
                  {"ingot compile model.pb --name net -o out",
                   "ingot compile saved_model --feed 'x=?,784' --fetch logits --emit shared",
                   "ingot compile model.pb --cpu x86-64-v4 --cpu x86-64-v3 --cpu x86-64",
                   "ingot compile model.pb --triple aarch64-linux-gnu --cpu cortex-a72"})
      .implement<Compile>();
}

} // namespace ingot
