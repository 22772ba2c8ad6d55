// ingot train

#include "compiler/files/Diagnostics.h"
#include "compiler/train/TrainingRun.h"
#include "tools/ingot/Commands.h"
#include "tools/ingot/Flags.h"
#include "tools/ingot/Terminal.h"
#include "tools/ingot/TrainingFlags.h"

#include "llvm/Support/Process.h"

#include <chrono>
#include <csignal>

using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t isInterrupted = 0;

/// The first signal ends the training after its step. A second one ends the program.
void interrupt(int signal) {
  isInterrupted = 1;
  std::signal(signal, SIG_DFL);
}

/// Prints a line for each epoch. On a terminal the line is there, and moves on, while it runs.
class EpochReport {
public:
  EpochReport(const Trainer &trainer, int64_t epochs) : trainer(trainer), epochs(epochs) {}

  void add(double loss) {
    // Faster than this, the line could not be read.
    constexpr auto kRedrawInterval = std::chrono::milliseconds(100);
    total += loss * static_cast<double>(trainer.rowsInLastStep());
    count += trainer.rowsInLastStep();
    if (trainer.stepsDone() % trainer.stepsPerEpoch() == 0)
      finishLine();
    else if (isLive && Clock::now() - drawn > kRedrawInterval)
      draw();
  }

  void finishLine() {
    if (count == 0)
      return;
    draw();
    llvm::outs() << '\n';
    llvm::outs().flush();
    total = 0;
    count = 0;
    start = drawn;
  }

private:
  void draw() {
    drawn = Clock::now();
    int64_t last = trainer.stepsDone() - 1, perEpoch = trainer.stepsPerEpoch();
    llvm::outs() << (isLive ? "\r\x1b[K" : "")
                 << llvm::formatv("epoch {0}/{1}  step {2}/{3}  loss ", (last / perEpoch) + 1,
                                  epochs, (last % perEpoch) + 1, perEpoch)
                 << llvm::format("%.6g  %.2f s", total / static_cast<double>(count),
                                 std::chrono::duration<double>(drawn - start).count());
    llvm::outs().flush();
  }

  const Trainer &trainer;
  int64_t epochs;
  /// The examples since the last line, and the sum of their losses.
  int64_t count = 0;
  double total = 0;
  bool isLive = llvm::sys::Process::StandardOutIsDisplayed();
  Clock::time_point start = Clock::now(), drawn = start;
};

class Train {
public:
  explicit Train(Command command) : flags(command), training(command, TrainingFlags::Use::Train) {
    command.option("--data", "FILE.npz", dataPath, "An array for each feed, with a row an example")
        .required();
    command.option("--array", "FEED=ARRAY", arrays, "Which arrays to use (default: all, by name)");
    command.option("-o,--output", "PATH", options.outputs,
                   "A checkpoint's prefix, or a frozen .pb or .pbtxt; may be repeated");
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
    command.option("--save-every", "N", options.saveEvery, "Also save after every N epochs")
        .within(1, INT32_MAX);
    command.flag("--no-shuffle", options.plan.keepsOrder, "Take the examples in the file's order");
    addRunFlags(command, runOptions);
    compiling.addTo(command);
  }

  Error run() {
    if (Error error = resolve())
      return error;
    Expected<Dataset> data = Dataset::read(dataPath, arrays);
    if (!data)
      return data.takeError();
    TrainingRun run(std::move(*data), flags.inputs, options);
    if (Error error = run.prepare(Session(compiling.options, terminalListener()), flags.path,
                                  flags.checkpoint, flags.selection, runOptions))
      return error;
    if (options.outputs.empty())
      llvm::errs() << "note: nothing will be saved; say where with -o\n";
    for (int signal : {SIGINT, SIGTERM})
      std::signal(signal, interrupt);
    // Ctrl-C also ends whatever reads the output, such as `tee`.
    std::signal(SIGPIPE, SIG_IGN);
    const Trainer &trainer = run.progress();
    EpochReport report(trainer, options.plan.epochs);
    if (Error error =
            run.train([&](double loss) { report.add(loss); }, [] { return isInterrupted != 0; }))
      return error;
    report.finishLine();
    if (Error error = run.save())
      return error;
    if (isInterrupted)
      llvm::outs() << "interrupted after step " << trainer.stepsDone() << '\n';
    for (const std::string &path : options.outputs)
      llvm::outs() << "saved " << path << '\n';
    llvm::outs().flush();
    if (isInterrupted)
      llvm::outs().clear_error();
    return Error::success();
  }

private:
  Error resolve() {
    if (Error error = options.check())
      return error;
    if (Error error = training.resolve(flags.selection))
      return error;
    if (Error error = compiling.resolve())
      return error;
    if (Error error = flags.resolve())
      return error;
    // Only the model can tell whether each --size is used.
    return flags.selection.sizes.empty() && flags.selection.fixedSizes.empty()
               ? Error::success()
               : flags.readModel().takeError();
  }

  ModelFlags flags;
  TrainingFlags training;
  CompileFlags compiling;
  RunOptions runOptions;
  TrainingOptions options;
  std::string dataPath;
  std::vector<std::string> arrays;
};

} // namespace

void addTrainCommand(Command program) {
  program
      .addCommand("train", "Train or fine-tune a model with a compiled step",
                  {"ingot train model.pb --loss cross-entropy --data train.npz -o trained.pb",
                   "ingot train saved_model/ --loss mse --weights 'head/*' --optimizer adam \\",
                   "    --data train.npz --array features=x --array labels=y --epochs 20 -o ckpt"})
      .implement<Train>();
}

} // namespace ingot
