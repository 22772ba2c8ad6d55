#include "compiler/formulas/ForestTable.h"

#include "compiler/formulas/Common.h"

#include <bit>
#include <cmath>

using llvm::ArrayRef;

namespace ingot {

static int64_t keyOfNan(DType dtype) { return dtype == DType::F64 ? INT64_MAX : INT32_MAX; }

/// The greatest key whose float is at most `value`, which is not NaN.
static int64_t keyAtMost(double value, DType dtype) {
  auto keyOf = [&](int64_t bits) { return bits < 0 ? -(bits & keyOfNan(dtype)) : bits; };
  if (dtype == DType::F64)
    return keyOf(std::bit_cast<int64_t>(value));
  auto nearest = static_cast<float>(value);
  return keyOf(std::bit_cast<int32_t>(nearest)) - (nearest > value ? 1 : 0);
}

static int64_t keyBelow(double value, DType dtype) { return -keyAtMost(-value, dtype) - 1; }

Tensor ForestTable::keysOf(Tensor x) const {
  Builder &builder = x.builder();
  DType dtype = x.dtype() == DType::F64 ? DType::I64 : DType::I32;
  auto sources = llvm::make_first_range(columns);
  x = gather(x, builder.integers(DType::I64, IntVector(llvm::make_first_range(sources))), 1);
  Tensor signs = builder.integers(dtype, IntVector(llvm::make_second_range(sources)));
  Tensor bits = bitcast(x, dtype), greatest = builder.integer(dtype, keyOfNan(x.dtype()));
  return select(isNan(x), greatest, select(bits < 0, -(bits & greatest), bits) * signs);
}

namespace {

class TableBuilder {
public:
  TableBuilder(const Forest &forest, DType dtype)
      : forest(forest), dtype(dtype), subtrees(forest.nodes.size()), isOpen(forest.nodes.size()) {}

  /// Returns what is wrong with the tree, if anything.
  std::optional<std::string> addTree(int64_t root);

  ForestTable table;

private:
  struct Subtree {
    ForestTable::Slot top;
    int64_t depth = 0;
    /// Of the targets that its leaves vote for.
    int64_t firstTarget = INT64_MAX, lastTarget = -1;
  };

  int64_t place(ForestTable::Slot slot);
  Subtree leaf(int64_t position) const;
  Subtree decide(const Decision &decision);
  /// The keys up to the first of `cuts` lead to `outcomes[0]`, the next ones to `outcomes[1]`, and
  /// so on by turns.
  Subtree search(int64_t column, ArrayRef<int64_t> cuts, std::array<Subtree, 2> outcomes);

  const Forest &forest;
  DType dtype;
  std::vector<std::optional<Subtree>> subtrees;
  /// Whether a node is on the path from the root to the current one.
  std::vector<bool> isOpen;
};

} // namespace

int64_t TableBuilder::place(ForestTable::Slot slot) {
  int64_t position = std::ssize(table.slots);
  if (slot.leaf >= 0)
    slot.child = position;
  table.slots.push_back(slot);
  return position;
}

TableBuilder::Subtree TableBuilder::leaf(int64_t position) const {
  Subtree subtree = {{.threshold = keyOfNan(dtype), .leaf = position}};
  for (const Vote &vote : forest.nodes[position].votes) {
    subtree.firstTarget = std::min(subtree.firstTarget, vote.target);
    subtree.lastTarget = std::max(subtree.lastTarget, vote.target);
  }
  return subtree;
}

TableBuilder::Subtree TableBuilder::search(int64_t column, ArrayRef<int64_t> cuts,
                                           std::array<Subtree, 2> outcomes) {
  if (cuts.empty())
    return outcomes[0];
  size_t middle = cuts.size() / 2;
  Subtree low = search(column, cuts.take_front(middle), outcomes);
  if (middle % 2 == 0)
    std::swap(outcomes[0], outcomes[1]);
  Subtree high = search(column, cuts.drop_front(middle + 1), outcomes);
  int64_t child = place(low.top);
  place(high.top);
  return {{column, cuts[middle], child},
          std::max(low.depth, high.depth) + 1,
          std::min(low.firstTarget, high.firstTarget),
          std::max(low.lastTarget, high.lastTarget)};
}

TableBuilder::Subtree TableBuilder::decide(const Decision &decision) {
  using enum Comparison;
  auto isAmong = [&](std::initializer_list<Comparison> relations) {
    return llvm::is_contained(relations, decision.relation);
  };
  auto values =
      llvm::filter_to_vector(decision.values, [](double value) { return !std::isnan(value); });
  llvm::sort(values);
  values.erase(llvm::unique(values), values.end());
  IntVector cuts;
  for (double value : values) {
    if (!isAmong({Le, Gt}))
      cuts.push_back(keyBelow(value, dtype));
    if (!isAmong({Lt, Ge}))
      cuts.push_back(keyAtMost(value, dtype));
  }

  // The results for the least key, for the greatest, and for NaN.
  bool first = isAmong({Ne}) || (isAmong({Le, Lt}) && !cuts.empty());
  bool last = first != (cuts.size() % 2 == 1), atNan = decision.acceptsNan || isAmong({Ne});
  int64_t sign = 1;
  if (atNan != last && atNan == first) {
    sign = -1;
    cuts = llvm::map_to_vector<6>(llvm::reverse(cuts), [](int64_t cut) { return -cut - 1; });
    first = last;
  } else if (atNan != last) {
    cuts.push_back(keyOfNan(dtype) - 1);
  }
  std::pair column = {decision.feature, sign};
  int64_t position = table.columns.try_emplace(column, table.columns.size()).first->second;
  const Subtree &ifTrue = *subtrees[decision.ifTrue], &ifFalse = *subtrees[decision.ifFalse];
  return search(position, cuts, {first ? ifTrue : ifFalse, first ? ifFalse : ifTrue});
}

std::optional<std::string> TableBuilder::addTree(int64_t root) {
  auto exists = [&](int64_t node) { return node >= 0 && node < std::ssize(forest.nodes); };
  // Depth first, on a stack of its own, since a tree may be one long chain.
  for (IntVector pending = {root}; !pending.empty();) {
    int64_t position = pending.back();
    if (!exists(position))
      return "refers to a tree node that it does not have";
    const std::optional<Decision> &decision = forest.nodes[position].decision;
    if (subtrees[position]) {
      pending.pop_back();
    } else if (!decision) {
      subtrees[position] = leaf(position);
    } else if (isOpen[position]) {
      auto isDone = [&](int64_t child) { return exists(child) && subtrees[child]; };
      if (!isDone(decision->ifFalse) || !isDone(decision->ifTrue))
        return "has a tree with a cycle";
      subtrees[position] = decide(*decision);
    } else {
      isOpen[position] = true;
      pending.append({decision->ifFalse, decision->ifTrue});
    }
  }
  const Subtree &tree = *subtrees[root];
  if (tree.firstTarget < 0 || tree.lastTarget >= forest.targets)
    return "has a leaf for a target that is not among its " + std::to_string(forest.targets);
  table.trees.push_back({place(tree.top), tree.depth,
                         tree.firstTarget < tree.lastTarget
                             ? std::nullopt
                             : std::optional(std::max<int64_t>(tree.lastTarget, 0))});
  return std::nullopt;
}

std::optional<ForestTable> ForestTable::of(Builder &builder, const Forest &forest, DType dtype) {
  TableBuilder tables(forest, dtype);
  for (int64_t root : forest.roots) {
    if (std::optional<std::string> problem = tables.addTree(root)) {
      builder.fail(*problem);
      return std::nullopt;
    }
  }
  return std::move(tables.table);
}

} // namespace ingot
