// Merges the kernels of a few anchors in a row, where one schedule takes blocks through them all.

#ifndef INGOT_PASSES_CHAINS_H
#define INGOT_PASSES_CHAINS_H

#include "dialect/Target.h"
#include "passes/Grouping.h"

namespace ingot {

/// What each attention computes before its last op. Their kernels must store nothing else to be
/// merged.
llvm::DenseSet<mlir::Operation *> findAttentionOps(mlir::Block &block);
/// The scores, their softmax and the output, with its heads side by side if they are wanted so.
void mergeAttention(std::vector<Group> &groups, bool remarks);

/// Those of a `WinogradChain` or a `BandChain`. Gives the values between their anchors, which the
/// merged kernels must keep among their results to have their memory.
llvm::DenseSet<mlir::Value> mergeConvolutions(std::vector<Group> &groups, const Target &target);

} // namespace ingot

#endif
