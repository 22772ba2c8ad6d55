// Decides which ops of a block run together as one kernel.

#ifndef INGOT_PASSES_GROUPING_H
#define INGOT_PASSES_GROUPING_H

#include "passes/Epilogue.h"

#include <vector>

namespace ingot {

/// The ops of one kernel, in order. It can run where the last of them stands.
using Group = llvm::SmallVector<mlir::Operation *>;

/// It bounds the time that LLVM takes for one kernel. Views may add as many again.
constexpr size_t kMaxKernelOps = 192;

/// Puts every op that computes something into a group, and copies views and iotas so that each
/// group has its own. Constants, and reshapes of values in memory, stay outside. Without `fuse`, a
/// group is one op and the views that it reads through. A group with an op of `sealed` computes no
/// other op for the sake of other groups.
std::vector<Group> groupOps(mlir::Block &block, llvm::ArrayRef<Epilogue> epilogues, bool fuse,
                            const llvm::DenseSet<mlir::Operation *> &sealed);

} // namespace ingot

#endif
