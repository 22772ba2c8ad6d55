// ingot bench

#include "codegen/Link.h"
#include "compiler/files/Diagnostics.h"
#include "tools/ingot/ColumnFlags.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/LibraryFlags.h"
#include "tools/ingot/PrintTimings.h"

using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

/// An hour.
constexpr int64_t kMaxMilliseconds = 3'600'000;

class Bench {
public:
  explicit Bench(Command command) : command(command), model(command), columns(command) {
    columns.addLabels();
    addRunFlags(command, runOptions);
    command.flag("--profile", compiling.options.profile, "Also time each kernel and each copy");
    command.flag("--json", asJson, "Print one JSON object");
    command
        .option("--milliseconds", "N", options.milliseconds, "How long to measure (default 1000)")
        .within(1, kMaxMilliseconds);
    command.option("--batch", "N", options.batch, "The size of '?' in random inputs (default 1)")
        .within(0, INT32_MAX);
    command.option("--at", "SIZE=N", sizeFlags, "A --size in random inputs (default: its highest)");
    compiling.addTo(command);
  }

  Error run() {
    for (llvm::StringRef flag : sizeFlags)
      if (auto [name, value] = flag.split('='); value.getAsInteger(10, options.sizes[name]))
        return usageError("--at " + flag + ": write a size and its value, like length=12");
    return isLibraryFile(model.path) ? timeLibrary() : timeModel();
  }

private:
  Error timeLibrary() {
    options.functions = model.selection.signatures;
    auto runner = loadLibrary(command, model, runOptions);
    return runner ? time(**runner, nullptr) : runner.takeError();
  }

  Error timeModel() {
    if (Error error = compiling.resolve())
      return error;
    if (compiling.options.interprets)
      return usageError("--target reference has no compiled code to time");
    if (Error error = model.resolve())
      return error;
    if (Error error = compiling.calibrate(model, columns.complete()))
      return error;
    Expected<Library> library = model.compile(compiling.options);
    if (!library)
      return library.takeError();
    auto runner = Runner::start(*library, runOptions);
    return runner ? time(**runner, &*library) : runner.takeError();
  }

  Error time(Runner &runner, const Library *library) {
    options.inputs = model.inputs;
    Expected<Timings> timings = benchmark(runner, library, runOptions.threads, options);
    if (!timings)
      return inFile(model.path, timings.takeError());
    (asJson ? printJson : printTable)(llvm::outs(), *timings);
    return Error::success();
  }

  Command command;
  ModelFlags model;
  ColumnFlags columns;
  CompileFlags compiling;
  RunOptions runOptions;
  BenchmarkOptions options;
  std::vector<std::string> sizeFlags;
  bool asJson = false;
};

} // namespace

void addBenchCommand(Command program) {
  program
      .addCommand("bench", "Time the compiled code, on random data where no input is given",
                  {"ingot bench model.pb --feed x=1,224,224,3 --threads 4",
                   "ingot bench model.pb --profile", "ingot bench libnet.so --at length=12",
                   "ingot bench train.pbtxt --init init --step train --json"})
      .implement<Bench>();
}

} // namespace ingot
