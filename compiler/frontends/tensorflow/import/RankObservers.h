// Finds out where the rank of a tensor makes no difference.
//
// A `Squeeze` with no axes removes a run-time size in just those calls where it is one. Here a rank
// is fixed, so that axis stays, which is right if neither a later node nor the caller can tell.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_RANKOBSERVERS_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_RANKOBSERVERS_H

#include "compiler/frontends/tensorflow/import/FlatGraph.h"

#include "llvm/ADT/DenseSet.h"

namespace ingot {

enum class RankEffect : uint8_t { None, ShapeOfFetch, Elements };

class RankObservers {
public:
  RankObservers(const FlatGraph &graph, const llvm::DenseSet<const FlatNode *> &fetches);

  /// What more or fewer axes of size one in a node's output may change.
  /// `Softmax` looks along the last axis, so it matters whether that may be one of them.
  RankEffect effectOf(const FlatNode &node, bool mayLoseLastAxis) const;

private:
  const llvm::DenseSet<const FlatNode *> &fetches;
  /// By id, the nodes that take an output of each.
  std::vector<llvm::SmallVector<const FlatNode *, 2>> users;
};

} // namespace ingot

#endif
