// A SavedModel with new variables is a copy of its folder around another checkpoint.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_EXPORT_SAVEDMODELCOPY_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_EXPORT_SAVEDMODELCOPY_H

#include "compiler/frontends/tensorflow/formats/GraphDefModel.h"

namespace ingot {

/// Fails unless the model is a SavedModel whose checkpoint can hold the weights among `trained`.
llvm::Error checkCanCopySavedModel(const GraphDefModel &model, llvm::ArrayRef<std::string> trained,
                                   llvm::StringRef folder);
/// Copies all but the checkpoint. `folder` ends in '/', and may be the model's own.
llvm::Error copySavedModel(const GraphDefModel &model, llvm::StringRef folder);

} // namespace ingot

#endif
