// What part of a model a selection needs. This works on models that do not compile, too.

#ifndef INGOT_COMPILER_IMPORT_PRUNE_H
#define INGOT_COMPILER_IMPORT_PRUNE_H

#include "compiler/import/Cut.h"

namespace ingot {

struct FlatGraph;

struct UnsupportedOp {
  std::string op;
  /// The nodes that have it. One in a function is named with the calls that lead to it.
  std::vector<std::string> nodes;
  mlir::Location firstLocation;
};

struct PrunedModel {
  /// Has only the feeds that are needed.
  Cut cut;
  /// The nodes of the model's own graph that are needed, in the order of the file. A node is left
  /// out if feeds stand in for all that is needed of it.
  std::vector<const proto::NodeDef *> nodes;
  /// The functions that those call, directly or not.
  std::vector<const proto::FunctionDef *> functions;
  std::vector<UnsupportedOp> unsupported;
};

/// Fails, after reporting through the context's diagnostics, if a name in the selection or an input
/// of a node that is needed does not exist.
llvm::FailureOr<PrunedModel> pruneModel(mlir::MLIRContext &context, const Model &model,
                                        const Selection &selection);

/// Each op once, in the order of first use.
std::vector<UnsupportedOp> findUnsupportedOps(llvm::ArrayRef<const FlatGraph *> graphs);

} // namespace ingot

#endif
