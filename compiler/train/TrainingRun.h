// A whole run of training: compiles a step, calls it epoch after epoch, and saves the weights.

#ifndef INGOT_COMPILER_TRAIN_TRAININGRUN_H
#define INGOT_COMPILER_TRAIN_TRAININGRUN_H

#include "compiler/driver/Session.h"
#include "compiler/train/History.h"
#include "compiler/train/Validation.h"

namespace ingot {

struct TrainingOptions {
  /// A `UsageError` if they are wrong.
  llvm::Error check() const;

  DataOptions data;
  ValidationOptions validation;
  TrainingPlan plan;
  /// Where to save: the prefixes of checkpoints, and models.
  std::vector<std::string> outputs;
  /// Where to write the history.
  std::vector<std::string> histories;
  /// Also saves after every so many epochs, unless this is zero.
  int64_t saveEvery = 0;
  /// The checkpoint of an earlier run to go on from, if any.
  std::string resumeFrom;
};

/// Its steps come in the order below.
class TrainingRun {
public:
  explicit TrainingRun(TrainingOptions options) : options(std::move(options)) {}

  /// Reads the data, reads and compiles the model, and gives the variables their first values.
  /// `selection` has a training step, and gets a feed for each array of the data.
  llvm::Error prepare(const Session &session, llvm::StringRef modelPath, llvm::StringRef checkpoint,
                      Selection selection, const RunOptions &runOptions);
  /// Goes on until the last epoch ends, patience runs out, or `shouldStop` holds between two steps.
  /// `onStep` gets the epoch so far, which after its last step has been validated.
  llvm::Error train(llvm::function_ref<void(const Epoch &)> onStep,
                    llvm::function_ref<bool()> shouldStop);
  /// Writes the `best` weights, or else the latest, and the history. One path that cannot be
  /// written does not keep the work from the others.
  llvm::Error save();

  /// These come after `prepare`.
  const Trainer &progress() const { return *trainer; }
  const Validation::Best *best() const {
    return validation && validation->best ? &*validation->best : nullptr;
  }

private:
  llvm::Error readData(const Model &model, const Selection &selection,
                       const MessageHandler &onNote);
  llvm::Error checkData() const;
  llvm::Error start();
  llvm::Error finishEpoch(Epoch &epoch);

  TrainingOptions options;
  Loss loss = Loss::Given;
  /// The model's, for messages.
  std::string path;

  Dataset data;
  std::optional<Validation> validation;
  std::unique_ptr<Instance> instance;
  std::unique_ptr<Trainer> trainer;
  std::unique_ptr<Saver> saver;
  std::vector<Epoch> history;
};

} // namespace ingot

#endif
