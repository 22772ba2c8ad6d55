// Finds out where the rank of a tensor makes no difference.
//
// A `Squeeze` with no axes removes a run-time size in just those calls where it is one. Here a rank
// is fixed, so that axis stays, which is right if no later node can tell.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_RANKOBSERVERS_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_RANKOBSERVERS_H

#include "compiler/frontends/tensorflow/import/FlatGraph.h"

namespace ingot {

class RankObservers {
public:
  explicit RankObservers(const FlatGraph &graph);

  /// Whether more or fewer axes of size one in a node's output may change any element of a result.
  /// `Softmax` looks along the last axis, so it matters whether that may be one of them.
  bool observe(const FlatNode &node, bool mayLoseLastAxis) const;

private:
  /// By id, the nodes that take an output of each.
  std::vector<llvm::SmallVector<const FlatNode *, 2>> users;
};

} // namespace ingot

#endif
