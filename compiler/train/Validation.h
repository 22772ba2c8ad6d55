// Scores a model on held-out examples while it is trained, and remembers its best weights.

#ifndef INGOT_COMPILER_TRAIN_VALIDATION_H
#define INGOT_COMPILER_TRAIN_VALIDATION_H

#include "compiler/train/DataFiles.h"
#include "compiler/train/Scores.h"
#include "compiler/train/Trainer.h"

namespace ingot {

struct ValidationOptions {
  bool isWanted() const { return !files.empty() || split != 0; }

  /// As in `DataOptions`.
  std::vector<std::string> files;
  /// Or the share of the training data to hold out.
  double split = 0;
  /// Training stops after this many epochs without a lower loss, unless it is zero.
  int64_t patience = 0;
};

class Validation {
public:
  /// Reads its examples, or takes them out of `training`.
  static llvm::Expected<Validation> create(const ValidationOptions &options,
                                           DataOptions dataOptions, llvm::ArrayRef<DataFeed> feeds,
                                           Dataset &training, const TrainingPlan &plan,
                                           const MessageHandler &onNote);

  /// Learns how to read the model's output. `selection` has its feeds, and fetches that first.
  llvm::Error prepare(const Model &model, const Selection &selection);
  /// Scores the instance as it is after `epoch` epochs.
  llvm::Expected<Scores> run(Instance &instance, Trainer &trainer, int64_t epoch, int64_t batch);
  bool isOutOfPatience(int64_t epoch) const { return best && epoch - best->epoch >= patience; }

  struct Best {
    int64_t epoch;
    Scores scores;
    /// With the optimiser's state, so that a run can be resumed from there.
    Values variables;
  };
  /// Only kept if there is a `patience`.
  std::optional<Best> best;

private:
  Dataset data;
  Scoring scoring;
  int64_t patience = 0;
};

} // namespace ingot

#endif
