// What `train` prints as it goes.

#ifndef INGOT_TOOLS_INGOT_EPOCHREPORT_H
#define INGOT_TOOLS_INGOT_EPOCHREPORT_H

#include "compiler/train/History.h"
#include "compiler/train/Trainer.h"

#include <chrono>

namespace ingot {

/// "loss 0.25  accuracy 97.11%"
std::string describeScores(const Scores &scores, Loss loss);

/// Prints a line for each epoch. On a terminal a progress bar is in its place while it runs.
class EpochReport {
public:
  EpochReport(const Trainer &trainer, int64_t epochs, Loss loss);

  /// After each step.
  void update(const Epoch &epoch);
  /// Prints the line of an epoch that was cut short, if there is one.
  void finishLine();

private:
  using Clock = std::chrono::steady_clock;

  void drawBar(const Epoch &epoch);
  int64_t stepInEpoch() const { return ((trainer.stepsDone() - 1) % trainer.stepsPerEpoch()) + 1; }

  const Trainer &trainer;
  int64_t epochs;
  Loss loss;
  bool isLive;
  /// The epoch that has no line yet.
  std::optional<Epoch> current;
  int64_t firstStep = trainer.stepsDone();
  Clock::time_point start = Clock::now(), lineStart = start, drawn = start;
};

} // namespace ingot

#endif
