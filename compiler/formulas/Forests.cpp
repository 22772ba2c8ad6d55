#include "compiler/formulas/Forests.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/ForestTable.h"

namespace ingot {

/// Trees of the depth that is usual in boosting descend in one kernel, and store nothing on the
/// way.
constexpr int64_t kUnrolledLevels = 8;
/// Deeper ones go on in a loop, until every row has reached its leaves.
constexpr int64_t kLevelsPerRound = 4;
/// A leaf's row has a weight for every target. This bounds those that no vote is behind, whatever
/// number of targets a file declares.
constexpr int64_t kMaxUnusedWeights = int64_t{1} << 26;

template <typename Member>
static Tensor tabulate(Builder &builder, DType dtype, const ForestTable &table, Member member) {
  return builder.integers(dtype, llvm::map_to_vector<6>(table.slots, member));
}

/// The slot of the leaf that each row reaches from each of `roots`, as `[rows, trees]`. With the
/// trees in the lanes, even one row fills the vectors.
static Tensor descend(Tensor keys, const ForestTable &table, Ints roots) {
  using Slot = ForestTable::Slot;
  Builder &builder = keys.builder();
  Dim rows = keys.dim(0);
  int64_t columns = std::ssize(table.columns), depth = 0;
  for (const ForestTable::Tree &tree : table.trees)
    depth = std::max(depth, tree.depth);
  // Loads are what a step costs, so the child and the column share a word.
  int64_t shift = llvm::Log2_64_Ceil(std::max<int64_t>(columns, 1));
  DType dtype = (std::ssize(table.slots) << shift) <= INT32_MAX ? DType::I32 : DType::I64;
  Tensor words = tabulate(builder, dtype, table,
                          [&](const Slot &slot) { return slot.child << shift | slot.column; });
  Tensor thresholds = tabulate(builder, keys.dtype(), table, std::mem_fn(&Slot::threshold));
  // Unlike `gatherByRow`, this keeps to 32 bits where it can, which doubles the lanes.
  DType places = always(keys.size() <= INT32_MAX) ? DType::I32 : DType::I64;
  Tensor starts = builder.iota(places, {rows, 1}, 0) * Dim(columns);
  auto advance = [&](Tensor slot, int64_t levels) {
    for (; levels > 0; --levels) {
      Tensor word = gather(words, slot, 0);
      // The clamp proves that the rows of a `?` batch stay apart.
      Tensor column = clamp(word & Dim((int64_t{1} << shift) - 1), 0, Dim(columns - 1));
      Tensor key = gather(flattened(keys), starts + cast(column, places), 0);
      slot = (word >> Dim(shift)) + cast(key > gather(thresholds, slot, 0), dtype);
    }
    return slot;
  };
  Tensor slots = broadcast(builder.integers(dtype, roots), {rows, roots.size()});
  slots = advance(slots, std::min(depth, kUnrolledLevels));
  if (depth <= kUnrolledLevels)
    return slots;
  auto goesOn = [&](llvm::ArrayRef<Tensor> now) {
    return isAnyUnsettled(notEqual(gather(words, now[0], 0) >> Dim(shift), now[0]));
  };
  return builder.loop(slots, goesOn,
                      [&](auto now) { return Tensors{advance(now[0], kLevelsPerRound)}; })[0];
}

/// Boosting grows a tree for each target in turn. This gives the roots target by target, as many
/// for each, unless the trees are not like that.
static std::optional<IntVector> groupByTarget(const ForestTable &table, int64_t targets) {
  std::vector<ForestTable::Tree> trees = table.trees;
  llvm::sort(trees, [](const auto &a, const auto &b) {
    return std::tie(a.target, a.root) < std::tie(b.target, b.root);
  });
  if (std::ssize(trees) % targets != 0)
    return std::nullopt;
  IntVector roots;
  for (const ForestTable::Tree &tree : trees) {
    if (tree.target != std::ssize(roots) / (std::ssize(trees) / targets))
      return std::nullopt;
    roots.push_back(tree.root);
  }
  return roots;
}

/// What a target has before any vote.
static double noVote(Binary combiner) { return identityOf(combiner, DType::F64).doubleAt(0); }

/// For each of `slots`, the `width` weights of its leaf: one for each target, or just one.
static Tensor weightsAt(Tensor slots, const Forest &forest, const ForestTable &table, DType dtype,
                        int64_t width) {
  Builder &builder = slots.builder();
  std::vector<double> weights;
  IntVector rows;
  int64_t room = kMaxUnusedWeights;
  for (const ForestTable::Slot &slot : table.slots) {
    rows.push_back(std::ssize(weights) / width);
    // Wide rows are worth a second lookup, which spares those of the inner nodes.
    if (slot.leaf < 0 && width > 1)
      continue;
    room += slot.leaf < 0 ? 1 : std::ssize(forest.nodes[slot.leaf].votes);
    if (width > room - std::ssize(weights))
      return builder.fail("has too many targets for a table of its leaves' weights");
    weights.resize(weights.size() + width, noVote(forest.combiner));
    if (slot.leaf < 0)
      continue;
    for (auto [target, weight] : forest.nodes[slot.leaf].votes) {
      double &all = weights[rows.back() * width + (width > 1 ? target : 0)];
      all = forest.combiner == Binary::Add   ? all + weight
            : forest.combiner == Binary::Min ? std::min(all, weight)
                                             : std::max(all, weight);
    }
  }
  Array all = Array::fromDoubles(dtype, {std::ssize(weights) / width, width}, weights);
  if (width > 1)
    slots = gather(builder.integers(slots.dtype(), rows), slots, 0);
  return gather(builder.constant(all), slots, 0);
}

Tensor evaluateForest(Tensor x, const Forest &forest) {
  Builder &builder = x.builder();
  require(builder, forest.targets > 0 && !forest.roots.empty(), "needs a target and a tree");
  std::optional<ForestTable> table = ForestTable::of(builder, forest, x.dtype());
  if (builder.failed())
    return builder.wrap(mlir::Value());
  for (auto [feature, sign] : llvm::make_first_range(table->columns))
    builder.require((Dim(feature) < x.dim(1)) & (feature >= 0),
                    "tests feature " + llvm::Twine(feature) + " of " + toString(x.shape()));

  std::optional<IntVector> grouped = groupByTarget(*table, forest.targets);
  IntVector roots =
      grouped.value_or(llvm::map_to_vector<6>(table->trees, std::mem_fn(&ForestTable::Tree::root)));
  int64_t groups = grouped ? forest.targets : 1;
  Tensor leaves = reshape(descend(table->keysOf(x), *table, roots),
                          {x.dim(0), groups, std::ssize(roots) / groups});
  Tensor weights = weightsAt(leaves, forest, *table, x.dtype(), forest.targets / groups);
  Tensor scores = reshape(reduce(forest.combiner, weights, {2}), {x.dim(0), forest.targets});
  if (forest.combiner != Binary::Add)
    scores = select(equal(scores, noVote(forest.combiner)), 0, scores);
  return refuseGradient(scores, x, "has no derivative: its trees are constant between thresholds");
}

} // namespace ingot
