// ingot train

#include "compiler/files/Diagnostics.h"
#include "compiler/train/TrainingRun.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/CompileFlags.h"
#include "tools/ingot/DataFlags.h"
#include "tools/ingot/EpochReport.h"
#include "tools/ingot/Terminal.h"
#include "tools/ingot/TrainingFlags.h"

#include <csignal>

using llvm::Error;

namespace ingot {
namespace {

volatile std::sig_atomic_t isInterrupted = 0;

/// The first signal ends the training after its step. A second one ends the program.
void interrupt(int signal) {
  isInterrupted = 1;
  std::signal(signal, SIG_DFL);
}

class Train {
public:
  explicit Train(Command command)
      : flags(command), data(command), training(command, TrainingFlags::Use::Train) {
    data.flag.required();
    command.option("-o,--output", "PATH", options.outputs,
                   "A model's file, FOLDER/ for a SavedModel, or a checkpoint's prefix");
    command.option("--resume", "PREFIX", options.resumeFrom,
                   "Go on from a checkpoint that -o saved");
    command.option("--epochs", "N", options.plan.epochs, "Passes over the data, in all (default 1)")
        .within(1, INT32_MAX);
    command.option("--batch", "N", options.plan.batch, "Examples in a step (default 32)")
        .within(1, INT32_MAX);
    command.flag("--last-batch", options.plan.usesLastBatch,
                 "Also train on the examples that are too few for a whole batch");
    command.option("--learning-rate", "X", options.plan.learningRate,
                   "In the first epoch (default 0.01)");
    command.option("--learning-rate-decay", "X", options.plan.learningRateDecay,
                   "Multiplies it after each epoch (default 1)");
    command
        .option("--learning-rate-schedule", "KIND", schedule,
                "constant (default), or cosine down to zero")
        .oneOf({"constant", "cosine"});
    command
        .option("--warmup-steps", "N", options.plan.warmupSteps,
                "The rate rises from zero in these first steps")
        .within(0, INT64_MAX);
    command.option("--history", "FILE", options.histories,
                   "Each epoch's scores, as .csv or as an .svg chart");
    command.option("--save-every", "N", options.saveEvery, "Also save after every N epochs")
        .within(1, INT32_MAX);
    command.flag("--no-shuffle", options.plan.keepsOrder, "Take the examples in the file's order");
    addValidationFlags(command.group("Validation"));
    addRunFlags(command, runOptions);
    compiling.addTo(command);
  }

  Error run() {
    if (Error error = resolve())
      return error;
    TrainingRun run(options);
    if (Error error = run.prepare(Session(compiling.options, terminalListener()), flags.path,
                                  flags.checkpoint, flags.selection, runOptions))
      return error;
    if (options.outputs.empty())
      llvm::errs() << "note: nothing will be saved; say where with -o\n";
    for (int signal : {SIGINT, SIGTERM})
      std::signal(signal, interrupt);
    // Ctrl-C also ends whatever reads the output, such as `tee`.
    std::signal(SIGPIPE, SIG_IGN);
    Loss loss = flags.selection.training.value_or(Training()).loss;
    const Trainer &trainer = run.progress();
    EpochReport report(trainer, options.plan.epochs, loss);
    if (Error error = run.train([&](const Epoch &epoch) { report.update(epoch); },
                                [] { return isInterrupted != 0; }))
      return error;
    report.finishLine();
    if (Error error = run.save())
      return error;
    if (isInterrupted)
      llvm::outs() << "interrupted after step " << trainer.stepsDone() << '\n';
    if (const Validation::Best *best = run.best())
      llvm::outs() << "keeping epoch " << best->epoch << ": validation "
                   << describeScores(best->scores, loss) << '\n';
    for (const std::string &path : llvm::concat<std::string>(options.outputs, options.histories))
      llvm::outs() << "saved " << path << '\n';
    llvm::outs().flush();
    if (isInterrupted)
      llvm::outs().clear_error();
    return Error::success();
  }

private:
  void addValidationFlags(Command group) {
    ValidationOptions &validation = options.validation;
    Flag file = group.option("--validation", "FILE", validation.files,
                             "Examples to score after each epoch, in the form of --data");
    group
        .option("--validation-split", "X", validation.split, "Or this share of --data, such as 0.2")
        .excludes(file);
    group
        .option("--patience", "N", validation.patience,
                "Stop early after N epochs with no lower loss, and keep the best")
        .within(1, INT32_MAX);
  }

  Error resolve() {
    if (Error error = options.check())
      return error;
    if (Error error = training.resolve(flags.selection))
      return error;
    if (Error error = compiling.resolve())
      return error;
    if (Error error = flags.resolve())
      return error;
    data.resolve(flags);
    if (Error error = compiling.calibrate(flags, data.options))
      return error;
    options.data = data.options;
    options.plan.hasCosineDecay = schedule == "cosine";
    // Only the model can tell whether each --size is used.
    return flags.selection.sizes.empty() && flags.selection.fixedSizes.empty()
               ? Error::success()
               : flags.readModel().takeError();
  }

  ModelFlags flags;
  DataFlags data;
  TrainingFlags training;
  CompileFlags compiling;
  RunOptions runOptions;
  TrainingOptions options;
  std::string schedule;
};

} // namespace

void addTrainCommand(Command program) {
  program
      .addCommand("train", "Train or fine-tune a model with a compiled step",
                  {"ingot train model.pb --loss cross-entropy --data train.npz -o trained.pb",
                   "ingot train saved_model/ --loss mse --weights 'head/*' --optimizer adamw \\",
                   "    --data houses.csv --labels price --validation-split 0.2 --epochs 100 \\",
                   "    --patience 5 --history history.svg -o tuned/"})
      .implement<Train>();
}

} // namespace ingot
