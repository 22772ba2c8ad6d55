// ingot run

#include "codegen/Link.h"
#include "compiler/files/OutputFile.h"
#include "compiler/files/Paths.h"
#include "compiler/run/RunOnce.h"
#include "compiler/train/Predictions.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/DataCalls.h"
#include "tools/ingot/LibraryFlags.h"
#include "tools/ingot/PrintArray.h"

using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

class Run {
public:
  explicit Run(Command command) : command(command), model(command), calls(command) {
    command.option("-o,--output", "FILE", output,
                   "Save the results as .npz, or with --data as .csv too");
    command
        .option("--steps", "N", sequence.steps, "How many times the --step nodes run (default 1)")
        .within(0, INT64_MAX)
        .excludes(calls.flags.flag);
    command.option("--calls", "N", sequence.calls, "How many times to run, for --state (default 1)")
        .within(1, INT64_MAX)
        .excludes(calls.flags.flag);
    addRunFlags(command, runOptions);
    compiling.addTo(command);
  }

  Error run() {
    if (output.ends_with(".npy"))
      return usageError("-o " + output + ": the results go into one archive; end its name in .npz");
    if (!calls.flags.options.files.empty())
      return predict();
    if (extensionOf(output) == ".csv")
      return usageError("-o " + output + ": a table needs --data; without that, end it in .npz");
    Expected<std::unique_ptr<Instance>> instance = instantiate();
    if (!instance)
      return instance.takeError();
    Expected<std::vector<NamedArray>> results = runOnce(**instance, model.inputs, sequence);
    if (!results)
      return inFile(model.path, results.takeError());

    if (!output.empty())
      return writeNpz(output, *results);
    for (const NamedArray &result : *results)
      printArray(llvm::outs(), printable(result.name), result.array);
    return Error::success();
  }

private:
  Error predict() {
    if (Error error = calls.prepare(model, compiling, runOptions))
      return error;
    Expected<std::vector<NamedArray>> results = calls.predictor().predictAll();
    if (!results)
      return inFile(model.path, results.takeError());
    if (!output.empty() && extensionOf(output) != ".csv")
      return writeNpz(output, *results);
    Expected<std::string> table = tabulatePredictions(*results, calls.flags.options);
    if (!table)
      return table.takeError();
    if (!output.empty())
      return writeFile(output, *table);
    llvm::outs() << *table;
    return Error::success();
  }

  Expected<std::unique_ptr<Instance>> instantiate() {
    if (isLibraryFile(model.path)) {
      sequence.functions = model.selection.signatures;
      return loadLibrary(command, model, runOptions);
    }
    if (Error error = compiling.resolve())
      return error;
    if (Error error = model.resolve())
      return error;
    if (Error error = compiling.calibrate(model, calls.flags.columns.complete()))
      return error;
    return model.instantiate(compiling.options, runOptions);
  }

  Command command;
  ModelFlags model;
  DataCalls calls;
  CompileFlags compiling;
  RunOptions runOptions;
  std::string output;
  CallSequence sequence;
};

} // namespace

void addRunCommand(Command program) {
  program
      .addCommand("run", "Run a model or a compiled library, and print or save the results",
                  {"ingot run model.pb --input x=x.npy --fetch logits",
                   "ingot run model.pb --input x=x.npy --grad energy --wrt x -o forces.npz",
                   "ingot run train.pbtxt --init init --step train --steps 100 --fetch loss",
                   "ingot run libnet.so --input ids=ids.npy",
                   "ingot run tuned.pb --data new.csv -o predictions.csv"})
      .implement<Run>();
}

} // namespace ingot
