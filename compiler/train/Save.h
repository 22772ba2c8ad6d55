// Saves what was trained, in TensorFlow's formats.

#ifndef INGOT_COMPILER_TRAIN_SAVE_H
#define INGOT_COMPILER_TRAIN_SAVE_H

#include "compiler/Instance.h"
#include "compiler/formats/Model.h"
#include "compiler/import/Import.h"

namespace ingot {

/// In a checkpoint, this tells how far its count of steps is in epochs.
constexpr llvm::StringLiteral kStepsPerEpochKey = "ingot/steps_per_epoch";

/// Fails if it is plain already that `saveTrained` could not write to `path`.
llvm::Error checkCanSave(llvm::StringRef path);

/// Writes a frozen GraphDef if `path` ends in .pb or .pbtxt, and otherwise a checkpoint with that
/// prefix. `instance` was compiled from `selection` of `model`, which gets the trained values.
///
/// A checkpoint has the optimiser's state too, and the variables that training did not touch.
llvm::Error saveTrained(Instance &instance, Model &model, const Selection &selection,
                        int64_t stepsPerEpoch, llvm::StringRef path);

} // namespace ingot

#endif
