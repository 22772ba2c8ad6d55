// Runs a model on examples, in float and quantised: to choose the ranges of its activations, and to
// tell what quantising costs.

#ifndef INGOT_COMPILER_TRAIN_CALIBRATION_H
#define INGOT_COMPILER_TRAIN_CALIBRATION_H

#include "compiler/driver/Session.h"
#include "compiler/train/DataFiles.h"

#include <cmath>

namespace ingot {

/// How far the elements of a quantised tensor are from those in float.
struct Deviation {
  /// The root of the mean squared difference, over that of the elements.
  double relative() const { return squaredError == 0 ? 0 : std::sqrt(squaredError / squares); }

  std::string name;
  double squaredError = 0, squares = 0;
};

struct ResultDeviation : Deviation {
  bool isFloat = true;
  double largest = 0;
  /// Of rows of floats, how many have their largest element in the same place. Of other types, how
  /// many elements are equal.
  int64_t compared = 0, agreeing = 0;
  /// The calls in which its shape was another.
  int64_t reshaped = 0;
};

struct LayerDeviation : Deviation {
  /// Whether its input has a calibrated range.
  bool isStatic = false;
};

struct Calibration {
  /// The session's own, with the ranges.
  QuantizationPlan plan;
  /// How many examples were used, and how many there were.
  int64_t examples = 0, available = 0;
  std::vector<ResultDeviation> results;
  /// What each adds by itself, the greatest first.
  std::vector<LayerDeviation> layers;
};

using ModelReader = llvm::function_ref<llvm::Expected<std::unique_ptr<Model>>()>;

/// `session` has a `quantization`. Whatever its target is, the model is compiled twice for this
/// machine, and each time read anew.
llvm::Expected<Calibration> calibrate(const Session &session, ModelReader readModel,
                                      const Selection &selection, const DataOptions &data);

} // namespace ingot

#endif
