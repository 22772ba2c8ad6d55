// How well a model's output agrees with labels. It is computed outside the model, so that any
// compiled library can be scored.

#ifndef INGOT_COMPILER_TRAIN_SCORES_H
#define INGOT_COMPILER_TRAIN_SCORES_H

#include "compiler/train/Predictor.h"
#include "dialect/Training.h"

namespace ingot {

struct Scores {
  /// The mean over all examples, as in training.
  double loss = 0;
  /// The accuracy for a cross-entropy, the mean absolute error for `mse`, and else nothing.
  std::optional<double> metric;
};

/// "accuracy" or "mean_absolute_error".
llvm::StringRef metricNameOf(Loss loss);

struct Scoring {
  Loss loss = Loss::Given;
  /// The name of the labels' array.
  std::string labels;
  /// The position of the result that is the loss, or that is compared with the labels.
  size_t output = 0;
  /// Whether a cross-entropy gets probabilities or logits. If not given, the values tell.
  std::optional<bool> hasProbabilities;
};

/// Fails unless the labels suit an output whose last axis has `width` elements. `isSparse` means
/// one label for all of those.
llvm::Error checkLabels(const DataArray &labels, Loss loss, int64_t width, bool isSparse);

llvm::Expected<Scores> score(const Predictor &predictor, const Scoring &scoring,
                             const MessageHandler &onNote = {});

} // namespace ingot

#endif
