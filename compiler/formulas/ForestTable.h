// A forest in which every decision is the same one instruction:
//
//     slot = slots[slot].child + (keys[slots[slot].column] > slots[slot].threshold)
//
// A *key* is an integer that sorts as its float does, with NaN above all. So `x < t` is `x <= t'`
// for the key before, and membership in a set is a binary search. A decision that sends NaN with
// the small values reads a column that holds `-x`. A leaf leads to itself.

#ifndef INGOT_COMPILER_FORMULAS_FORESTTABLE_H
#define INGOT_COMPILER_FORMULAS_FORESTTABLE_H

#include "compiler/formulas/Forests.h"

#include "llvm/ADT/MapVector.h"

namespace ingot {

struct ForestTable {
  /// `dtype` is that of the features. After an error, which goes to `builder`, there is no table.
  static std::optional<ForestTable> of(Builder &builder, const Forest &forest, DType dtype);

  /// The `[rows, columns]` keys for a matrix of features.
  Tensor keysOf(Tensor x) const;

  struct Slot {
    int64_t column = 0, threshold = 0, child = 0;
    /// For a leaf, its position in `Forest::nodes`; else -1.
    int64_t leaf = -1;
  };
  struct Tree {
    int64_t root;
    /// The most steps to a leaf.
    int64_t depth;
    /// The one target that its leaves vote for, if there is one.
    std::optional<int64_t> target;
  };

  std::vector<Slot> slots;
  std::vector<Tree> trees;
  /// A feature, and the sign that it is read with; and the column's position.
  llvm::MapVector<std::pair<int64_t, int64_t>, int64_t> columns;
};

} // namespace ingot

#endif
