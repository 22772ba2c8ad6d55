// ingot run

#include "compiler/formats/FileError.h"
#include "compiler/formats/Model.h"
#include "compiler/formats/Npy.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/Flags.h"
#include "tools/ingot/PrintArray.h"

using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

class Run {
public:
  explicit Run(Command command) : model(command) {
    command.option("-o,--output", "FILE.npz", output, "Save the results instead of printing them");
    command.option("--steps", "N", steps, "How many times the --step nodes run (default 1)")
        .within(0, INT64_MAX);
    addRunFlags(command, runOptions);
    addCompileFlags(command, options);
  }

  Error run() {
    if (output.ends_with(".npy"))
      return usageError("-o " + output + ": the results go into one archive; end its name in .npz");
    if (Error error = model.resolve())
      return error;
    auto instance = model.instantiate(options, runOptions);
    if (!instance)
      return instance.takeError();

    std::vector<NamedArray> results;
    for (auto [name, times] :
         {std::pair<const char *, int64_t>{"init", 1}, {"step", steps}, {"run", 1}})
      if (const FunctionInfo *function = (*instance)->interface.findFunction(name))
        if (Error error = call(**instance, *function, times, results))
          return error;

    if (!output.empty())
      return writeNpz(output, results);
    for (const NamedArray &result : results)
      printArray(llvm::outs(), printable(result.name), result.array);
    return Error::success();
  }

private:
  Error call(Instance &instance, const FunctionInfo &function, int64_t times,
             std::vector<NamedArray> &results) {
    if (times == 0)
      return Error::success();
    Arrays inputs;
    for (const TensorInfo &feed : function.inputs) {
      auto given = model.inputs.find(feed.name);
      if (given == model.inputs.end())
        return fileError(model.path,
                         "the feed '" + feed.name + "', a " + describeType(feed.dtype, feed.shape) +
                             ", has no value; give one with --input " + feed.name + "=FILE.npy");
      inputs.push_back(given->second);
    }
    Expected<Arrays> outputs = instance.call(function, inputs, times);
    if (!outputs)
      return inFile(model.path, outputs.takeError());
    for (auto [info, array] : llvm::zip_equal(function.outputs, *outputs))
      results.push_back({info.name, array});
    return Error::success();
  }

  ModelFlags model;
  CompileOptions options;
  RunOptions runOptions;
  std::string output;
  int64_t steps = 1;
};

} // namespace

void addRunCommand(Command program) {
  program
      .addCommand("run", "Compile a model, run it once, and print or save the results",
                  {"ingot run model.pb --input x=x.npy --fetch logits",
                   "ingot run model.pb --input x=x.npy --grad energy --wrt x -o forces.npz",
                   "ingot run train.pbtxt --init init --step train --steps 100 --fetch loss"})
      .implement<Run>();
}

} // namespace ingot
