// Decides which ops of a block run together as one kernel.

#ifndef INGOT_PASSES_GROUPING_H
#define INGOT_PASSES_GROUPING_H

#include "passes/Epilogue.h"

#include <vector>

namespace ingot {

/// The ops of one kernel, in order. It can run where the last of them stands.
using Group = llvm::SmallVector<mlir::Operation *>;

/// Puts every op that computes something into a group, and copies views and iotas so that each
/// group has its own. Constants, and reshapes of values in memory, stay outside. Without `fuse`, a
/// group is one op and the views that it reads through.
std::vector<Group> groupOps(mlir::Block &block, llvm::ArrayRef<Epilogue> epilogues, bool fuse);

} // namespace ingot

#endif
