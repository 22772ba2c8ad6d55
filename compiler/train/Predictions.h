// A model's results for a set of examples, as CSV.

#ifndef INGOT_COMPILER_TRAIN_PREDICTIONS_H
#define INGOT_COMPILER_TRAIN_PREDICTIONS_H

#include "compiler/train/DataFiles.h"
#include "compiler/train/Predictor.h"

namespace ingot {

/// A row for each example, and a column for each of its values. A first column names the class that
/// the first result makes the most likely, if `options` lists classes, or if that result has a
/// value for each class of training.
llvm::Expected<std::string> tabulatePredictions(llvm::ArrayRef<NamedArray> results,
                                                const DataOptions &options);

} // namespace ingot

#endif
