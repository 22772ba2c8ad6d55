// What each epoch of a run achieved, as a table and as a chart.

#ifndef INGOT_COMPILER_TRAIN_HISTORY_H
#define INGOT_COMPILER_TRAIN_HISTORY_H

#include "compiler/train/Scores.h"

namespace ingot {

struct Epoch {
  /// Counted from one.
  int64_t number = 0;
  /// That of its last step.
  double learningRate = 0;
  /// The mean over its examples, each from before its own step.
  double loss = 0;
  std::optional<Scores> validation;
};

/// Whether the path ends in .csv or in .svg.
bool isHistoryPath(llvm::StringRef path);
llvm::Error writeHistory(llvm::StringRef path, llvm::ArrayRef<Epoch> epochs, Loss loss);

} // namespace ingot

#endif
