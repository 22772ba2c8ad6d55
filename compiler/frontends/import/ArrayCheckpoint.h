// Checkpoints for the formats that have none of their own: PREFIX.npz, with an array for each
// value.

#ifndef INGOT_COMPILER_FRONTENDS_FRONTENDS_IMPORT_ARRAYCHECKPOINT_H
#define INGOT_COMPILER_FRONTENDS_FRONTENDS_IMPORT_ARRAYCHECKPOINT_H

#include "compiler/frontends/Checkpointer.h"

namespace ingot {

llvm::Expected<llvm::StringMap<Array>> readArrayCheckpoint(llvm::StringRef prefix);

/// `loaded` has weights from an earlier checkpoint, which each new one keeps unless they are
/// trained.
std::unique_ptr<Checkpointer> makeArrayCheckpointer(llvm::StringMap<Array> loaded);

} // namespace ingot

#endif
