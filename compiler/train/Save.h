// Saves what was trained, in TensorFlow's formats.

#ifndef INGOT_COMPILER_TRAIN_SAVE_H
#define INGOT_COMPILER_TRAIN_SAVE_H

#include "compiler/Instance.h"
#include "compiler/formats/Model.h"
#include "compiler/import/Import.h"

namespace ingot {

/// Writes a frozen GraphDef if `path` ends in .pb or .pbtxt, and otherwise a checkpoint with that
/// prefix. `instance` was compiled from `selection` of `model`, which gets the trained values.
///
/// A checkpoint has the optimiser's state too, and the variables that training did not touch.
llvm::Error saveTrained(Instance &instance, Model &model, const Selection &selection,
                        llvm::StringRef path);

} // namespace ingot

#endif
