// Ensembles of decision trees: random forests and boosted trees.
//
// All trees descend together, a level at a time and with no branch, so the work is a few gathers
// for each level, and vectorises. `ForestTable.h` has the layout.

#ifndef INGOT_COMPILER_FORMULAS_FORESTS_H
#define INGOT_COMPILER_FORMULAS_FORESTS_H

#include "dialect/Tensor.h"

namespace ingot {

/// Goes on by whether a feature stands in `relation` to a value.
struct Decision {
  int64_t feature;
  Comparison relation;
  /// One, except that `Eq` may have any number, for membership in a set.
  llvm::SmallVector<double, 1> values;
  /// Whether NaN passes the test. It always passes `Ne`.
  bool acceptsNan;
  /// Positions in `Forest::nodes`.
  int64_t ifFalse, ifTrue;
};

struct Vote {
  int64_t target;
  double weight;
};

/// A leaf, unless it has a decision.
struct TreeNode {
  std::optional<Decision> decision{};
  llvm::SmallVector<Vote, 1> votes{};
};

/// Nodes may share a child. A cycle, or a position or a target out of range, is an error.
struct Forest {
  std::vector<TreeNode> nodes;
  IntVector roots;
  int64_t targets = 1;
  /// `Add`, `Min` or `Max`.
  Binary combiner = Binary::Add;
};

/// Combines the votes of the leaves that each row of the float32 or float64 matrix `x` reaches into
/// `[rows, targets]`. A target with no vote gets zero. A gradient through it is an error.
Tensor evaluateForest(Tensor x, const Forest &forest);

} // namespace ingot

#endif
