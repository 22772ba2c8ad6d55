// ingot compile

#include "codegen/Identifiers.h"
#include "compiler/driver/Output.h"
#include "compiler/frontends/Wording.h"
#include "tools/ingot/ArgumentNames.h"
#include "tools/ingot/ColumnFlags.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/CompileFlags.h"
#include "tools/ingot/ModelFlags.h"
#include "tools/ingot/Terminal.h"
#include "tools/ingot/TrainingFlags.h"

#include "llvm/Support/Path.h"

using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace ingot {
namespace {

class Compile {
public:
  explicit Compile(Command command)
      : model(command), training(command, TrainingFlags::Use::Compile), columns(command) {
    command.option("--name", "NAME", name,
                   "Prefix of the files and symbols (default: the model's)");
    command.option("-o,--output", "DIR", output.folder, "Where to write (default: here)");
    command
        .option("--emit", "KIND", kind, "static (default), or shared for a .so, a .dll or a .wasm")
        .oneOf({"static", "shared"});
    command.option("--cpp-class,--cpp_class", "CLASS", className,
                   "Add a class like tfcompile's to the header, such as foo::Graph");
    command.option("--c-name", "TENSOR=NAME", argumentNames, "What the header calls an argument");
    command.flag("-q,--quiet", isQuiet, "Leave out the closing summary");
    compiling.addTo(command);
  }

  Error run() {
    if (Error error = checkFlags())
      return error;
    if (Error error = training.resolve(model.selection))
      return error;
    if (Error error = model.resolve())
      return error;
    if (Error error = compiling.calibrate(model, columns.complete({.labels = training.labels()})))
      return error;
    Expected<std::unique_ptr<Model>> read = model.readModel();
    Expected<TableLayout> layout = read ? TableLayout::read(**read) : read.takeError();
    if (!layout)
      return layout.takeError();
    Expected<Library> library =
        Session(compiling.options, terminalListener()).compile(std::move(*read), model.selection);
    if (!library)
      return library.takeError();
    if (Error error = renameArguments(library->interface, argumentNames))
      return error;
    output.tfcompile.feedNames = model.shortNames.feeds;
    output.tfcompile.fetchNames = model.shortNames.fetches;
    for (const auto &[node, shortName, isReadOnly] : model.shortNames.variables)
      output.tfcompile.variables.push_back({node, shortName, isReadOnly});
    if (Error error = writeLibrary(*library, output))
      return error;
    if (Error error = layout->write(output.libraryPath(*library)))
      return error;
    if (!isQuiet)
      summarize(*library);
    return Error::success();
  }

private:
  Error checkFlags() {
    compiling.options.name =
        name.empty() ? toIdentifier(llvm::sys::path::stem(StringRef(model.path).rtrim('/'))) : name;
    output.isShared = kind == "shared";
    output.tfcompile.name = className;
    if (Error error = compiling.resolve())
      return error;
    if (compiling.options.interprets)
      return usageError("--target reference has no library to write; use it with 'ingot run'");
    const CompileOptions &options = compiling.options;
    Expected<Machine> machine = Machine::create(options.triple, options.cpus, options.device);
    return machine ? output.check(*machine->platform) : machine.takeError();
  }

  void summarize(const Library &library) const {
    const ProgramSizes &sizes = library.sizes;
    llvm::outs() << printable(output.libraryPath(library)) << ": " << sizes.kernels
                 << (sizes.kernels == 1 ? " kernel, " : " kernels, ")
                 << describeBytes(sizes.weightBytes) << " of weights, "
                 << describeBytes(sizes.arenaBytes) << " of arena";
    if (sizes.variableBytes > 0)
      llvm::outs() << ", " << describeBytes(sizes.variableBytes) << " of variables";
    if (library.stackBytes > 0)
      llvm::outs() << ", " << describeBytes(library.stackBytes) << " of stack";
    llvm::outs() << '\n';
  }

  ModelFlags model;
  TrainingFlags training;
  ColumnFlags columns;
  CompileFlags compiling;
  OutputOptions output;
  std::string name, kind = "static", className;
  std::vector<std::string> argumentNames;
  bool isQuiet = false;
};

} // namespace

void addCompileCommand(Command program) {
  program
      .addCommand("compile", "Write a C header and a library that compute a model",
                  {"ingot compile model.pb --name net -o out",
                   "ingot compile saved_model --feed 'x=?,784' --fetch logits --emit shared",
                   "ingot compile model.pb --cpu x86-64-v4 --cpu x86-64-v3 --cpu x86-64",
                   "ingot compile model.pb --triple aarch64-linux-gnu --cpu cortex-a72",
                   "ingot compile model.pb --triple wasm32-wasip1 --emit shared"})
      .implement<Compile>();
}

} // namespace ingot
