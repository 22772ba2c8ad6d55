// Calls a compiled training step on batch after batch.

#ifndef INGOT_COMPILER_TRAIN_TRAINER_H
#define INGOT_COMPILER_TRAIN_TRAINER_H

#include "compiler/run/Instance.h"
#include "compiler/train/Dataset.h"
#include "compiler/train/Save.h"

namespace ingot {

struct TrainingPlan {
  /// The learning rate of a step, which is counted from zero.
  double rateAt(int64_t step, int64_t stepsPerEpoch) const;

  /// In all, counting those of a run that is resumed.
  int64_t epochs = 1;
  int64_t batch = 32;
  double learningRate = 0.01;
  /// The learning rate is multiplied by this after each epoch.
  double learningRateDecay = 1;
  /// It rises in a line during this many steps.
  int64_t warmupSteps = 0;
  /// After those it falls as half a cosine, which would reach zero after the last step.
  bool hasCosineDecay = false;
  bool keepsOrder = false;
  /// The rows that do not fill a batch are an epoch's last step, instead of being left out.
  bool usesLastBatch = false;
  int64_t seed = 0;
};

/// The position in the data follows from the instance's count of steps alone, so a run that is
/// resumed sees the batches that it would have seen.
class Trainer {
public:
  Trainer(Instance &instance, const Dataset &data, const TrainingPlan &plan)
      : instance(instance), data(data), plan(plan) {}

  /// Calls `init`, if there is one, on the first rows.
  llvm::Error initialize();
  /// Sets all variables from a checkpoint that an earlier run saved.
  llvm::Error resume(const Saver &saver, llvm::StringRef prefix);

  int64_t stepsPerEpoch() const {
    return (data.size() + (plan.usesLastBatch ? plan.batch - 1 : 0)) / plan.batch;
  }
  /// How many examples the latest step had.
  int64_t rowsInLastStep() const { return rowsAt((steps - 1) % stepsPerEpoch()); }
  int64_t stepsDone() const { return steps; }
  bool isBetweenEpochs() const { return steps % stepsPerEpoch() == 0; }
  bool isDone() const { return steps / stepsPerEpoch() >= plan.epochs; }
  /// Trains on the next batch, and gives its loss.
  llvm::Expected<double> step();
  /// The variables' values. Fails if the steps have put a NaN or an infinity into one, which a loss
  /// shows one step later, if at all.
  llvm::Expected<Values> readVariables();

private:
  int64_t rowsAt(int64_t position) const {
    return std::min(plan.batch, data.size() - (position * plan.batch));
  }
  std::vector<std::string> findNonFinite();
  llvm::Expected<Arrays> call(const FunctionInfo &function, Ints rows);

  Instance &instance;
  const Dataset &data;
  const TrainingPlan &plan;
  int64_t steps = 0;
  /// The rows of the current epoch.
  std::vector<int64_t> order;
  /// Set by the first step: the variables that were not finite before it, such as masks.
  std::optional<std::vector<std::string>> exempt;
};

} // namespace ingot

#endif
