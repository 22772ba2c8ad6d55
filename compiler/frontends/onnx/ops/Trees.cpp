// The tree ensembles of `ai.onnx.ml`. Each lists its nodes as parallel attributes.

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Forests.h"
#include "compiler/frontends/onnx/ops/Predictions.h"
#include "compiler/frontends/onnx/ops/Table.h"

#include <cmath>

using llvm::StringRef;
using llvm::Twine;

namespace ingot::onnx {

using Doubles = llvm::SmallVector<double>;

/// By their numbers in `TreeEnsemble`, where one more, the last, tests membership.
constexpr std::array<std::pair<llvm::StringLiteral, Comparison>, 6> kModes = {
    {{"BRANCH_LEQ", Comparison::Le},
     {"BRANCH_LT", Comparison::Lt},
     {"BRANCH_GTE", Comparison::Ge},
     {"BRANCH_GT", Comparison::Gt},
     {"BRANCH_EQ", Comparison::Eq},
     {"BRANCH_NEQ", Comparison::Ne}}};

static Doubles tensorElements(Node &node, StringRef name) {
  Array array = node.tensorAttr(name);
  return llvm::map_to_vector(llvm::seq(array.size()),
                             [&](int64_t index) { return array.doubleAt(index); });
}

/// An attribute of floats, which may instead be a tensor, for doubles.
static Doubles numbersOf(Node &node, StringRef name) {
  std::string asTensor = (name + "_as_tensor").str();
  Doubles floats = node.floatsAttr(name);
  return node.has(asTensor) && floats.empty() ? tensorElements(node, asTensor) : floats;
}

static bool haveOneLength(Node &node, StringRef prefix, std::initializer_list<size_t> lengths) {
  return node.require(llvm::all_equal(lengths),
                      "needs its attributes '" + prefix + "_*' to have one length");
}

static IntVector nanFlagsOf(Node &node, size_t count) {
  IntVector flags = node.intsAttr("nodes_missing_value_tracks_true");
  return flags.empty() ? IntVector(count, 0) : flags;
}

static Tensor evaluate(Node &node, const Forest &forest) {
  Tensor x = featuresOf(node, node.input(0).dtype() == DType::F64 ? DType::F64 : DType::F32);
  return evaluateForest(x, forest);
}

/// `function` is a number of `TreeEnsemble`: the average, the sum, the least or the greatest.
static Tensor aggregate(Node &node, Forest forest, int64_t function) {
  constexpr std::array kCombiners = {Binary::Add, Binary::Add, Binary::Min, Binary::Max};
  if (!node.require(function >= 0 && function < std::ssize(kCombiners),
                    "has no aggregate function " + Twine(function)))
    return node.invalid();
  forest.combiner = kCombiners[function];
  Tensor scores = evaluate(node, forest);
  return function == 0 ? scores / Dim(forest.roots.size()) : scores;
}

//===------------------------------------------------------------------------------------------===//
// The regressor and the classifier, whose nodes go by the ids of a tree and of a node in it
//===------------------------------------------------------------------------------------------===//

using NodePositions = std::map<std::pair<int64_t, int64_t>, int64_t>;

static void readVotes(Node &node, const std::string &prefix, const NodePositions &positions,
                      Forest &forest) {
  IntVector trees = node.intsAttr(prefix + "_treeids"), ids = node.intsAttr(prefix + "_nodeids");
  IntVector targets = node.intsAttr(prefix + "_ids");
  Doubles weights = numbersOf(node, prefix + "_weights");
  if (!haveOneLength(node, prefix, {trees.size(), ids.size(), targets.size(), weights.size()}))
    return;
  for (auto [tree, id, target, weight] : llvm::zip_equal(trees, ids, targets, weights)) {
    auto found = positions.find({tree, id});
    if (!node.require(found != positions.end(),
                      "has a weight for a tree node that it does not have"))
      return;
    forest.nodes[found->second].votes.push_back({target, weight});
  }
}

/// `prefix` starts the names of the attributes that have the votes.
static Forest readForest(Node &node, const std::string &prefix, int64_t targets) {
  node.ignoreAttr("nodes_hitrates");
  node.ignoreAttr("nodes_hitrates_as_tensor");
  IntVector trees = node.intsAttr("nodes_treeids"), ids = node.intsAttr("nodes_nodeids");
  IntVector features = node.intsAttr("nodes_featureids"), nanFlags = nanFlagsOf(node, ids.size());
  IntVector trues = node.intsAttr("nodes_truenodeids"),
            falses = node.intsAttr("nodes_falsenodeids");
  llvm::SmallVector<StringRef> modes = node.stringsAttr("nodes_modes");
  Doubles values = numbersOf(node, "nodes_values");
  Forest forest = {.targets = targets};
  if (!haveOneLength(node, "nodes",
                     {trees.size(), ids.size(), features.size(), nanFlags.size(), trues.size(),
                      falses.size(), modes.size(), values.size()}))
    return forest;

  NodePositions positions;
  std::set<int64_t> seenTrees;
  for (auto [position, tree, id] : llvm::enumerate(trees, ids)) {
    node.require(positions.try_emplace({tree, id}, position).second,
                 "has two nodes with the id " + Twine(id) + " in tree " + Twine(tree));
    if (seenTrees.insert(tree).second)
      forest.roots.push_back(static_cast<int64_t>(position));
  }
  forest.nodes.resize(ids.size());
  for (size_t at = 0; at < ids.size(); ++at) {
    auto positionOf = [&](int64_t id) {
      auto found = positions.find({trees[at], id});
      return found == positions.end() ? -1 : found->second;
    };
    const auto *mode =
        llvm::find_if(kModes, [&](const auto &one) { return one.first == modes[at]; });
    if (mode != kModes.end())
      forest.nodes[at].decision = {features[at],           mode->second,
                                   {values[at]},           nanFlags[at] != 0,
                                   positionOf(falses[at]), positionOf(trues[at])};
    else if (modes[at] != "LEAF")
      node.fail("does not support the node mode '" + modes[at] + "'");
  }
  readVotes(node, prefix, positions, forest);
  return forest;
}

static Tensor addBaseValues(Node &node, Tensor scores, llvm::ArrayRef<double> values) {
  if (values.empty() || !node.require(scores.dim(1) == values.size(),
                                      "needs " + toString(scores.dim(1)) + " base values, not " +
                                          Twine(values.size())))
    return scores;
  return scores +
         node.builder.constant(Array::fromDoubles(scores.dtype(), std::ssize(values), values));
}

static Tensor importRegressor(Node &node) {
  std::array<StringRef, 4> functions = {"AVERAGE", "SUM", "MIN", "MAX"};
  StringRef function = node.choice("aggregate_function", {"SUM", "AVERAGE", "MIN", "MAX"});
  Tensor scores = aggregate(node, readForest(node, "target", node.intAttr("n_targets")),
                            llvm::find(functions, function) - functions.begin());
  scores = addBaseValues(node, scores, numbersOf(node, "base_values"));
  return cast(transformScores(scores, postTransformOf(node)), DType::F32);
}

/// Converters give two classes the votes of only one, which are for the second class whatever their
/// id says. They are a probability if none is negative, and otherwise a margin.
static EdgeValues classifyByOneScore(Node &node, const Forest &forest, const ClassLabels &labels) {
  Doubles bases = numbersOf(node, "base_values");
  node.require(bases.size() <= 2, "has more base values than classes");
  bool isProbability =
      llvm::all_of(numbersOf(node, "class_weights"), [](double weight) { return weight >= 0; });
  int64_t id = forest.targets - 1;
  Tensor score = sliceAxis(evaluate(node, forest), 1, id, 1);
  if (id < std::ssize(bases))
    score = score + bases[id];
  // A second id or base value means that the class with no votes has a score of zero.
  Tensor scores = id == 1 || bases.size() == 2
                      ? transformScores(padAxis(score, 0, 1, id, 1 - id), postTransformOf(node))
                      : scoresOfBoth(node, score, isProbability);
  return {labels.at(score > (isProbability ? 0.5 : 0)), cast(scores, DType::F32)};
}

static EdgeValues importClassifier(Node &node) {
  ClassLabels labels(node, "classlabels_int64s");
  Forest forest = readForest(node, "class", labels.size());
  IntVector voted = node.intsAttr("class_ids");
  if (labels.size() == 2 && !voted.empty() && llvm::all_equal(voted)) {
    forest.targets = voted.front() == 0 ? 1 : 2;
    return classifyByOneScore(node, forest, labels);
  }
  Tensor scores = addBaseValues(node, evaluate(node, forest), numbersOf(node, "base_values"));
  return {labels.ofBest(scores), cast(transformScores(scores, postTransformOf(node)), DType::F32)};
}

//===------------------------------------------------------------------------------------------===//
// TreeEnsemble, which has its decisions and its leaves in lists of their own
//===------------------------------------------------------------------------------------------===//

/// The leaves come after `count` decisions.
static IntVector childrenOf(Node &node, const std::string &side, int64_t count) {
  IntVector ids = node.intsAttr("nodes_" + side + "nodeids");
  IntVector areLeaves = node.intsAttr("nodes_" + side + "leafs");
  haveOneLength(node, "nodes", {ids.size(), areLeaves.size()});
  for (auto [id, isLeaf] : llvm::zip(ids, areLeaves))
    id = id < 0 || id >= (isLeaf ? INT32_MAX : count) ? -1 : isLeaf ? count + id : id;
  return ids;
}

static Forest readEnsemble(Node &node) {
  node.ignoreAttr("nodes_hitrates");
  IntVector features = node.intsAttr("nodes_featureids");
  int64_t count = std::ssize(features);
  IntVector nanFlags = nanFlagsOf(node, count), targets = node.intsAttr("leaf_targetids");
  IntVector trues = childrenOf(node, "true", count), falses = childrenOf(node, "false", count);
  IntVector modes = node.tensorAttr("nodes_modes").toInts();
  Doubles splits = tensorElements(node, "nodes_splits"),
          weights = tensorElements(node, "leaf_weights");
  Doubles members =
      node.has("membership_values") ? tensorElements(node, "membership_values") : Doubles();
  Forest forest = {.roots = node.intsAttr("tree_roots"), .targets = node.intAttr("n_targets")};
  if (!haveOneLength(node, "leaf", {targets.size(), weights.size()}) ||
      !haveOneLength(node, "nodes",
                     {features.size(), nanFlags.size(), trues.size(), falses.size(), modes.size(),
                      splits.size()}))
    return forest;

  // The sets, each ended by a NaN.
  llvm::ArrayRef<double> sets = members;
  for (int64_t at : llvm::seq(count)) {
    Decision decision = {features[at],      Comparison::Eq, {splits[at]},
                         nanFlags[at] != 0, falses[at],     trues[at]};
    if (modes[at] == std::ssize(kModes)) {
      node.require(!sets.empty(), "has too few sets in its attribute 'membership_values'");
      decision.values.assign(sets.take_until([](double value) { return std::isnan(value); }));
      sets = sets.drop_front(std::min(decision.values.size() + 1, sets.size()));
    } else if (node.require(modes[at] >= 0 && modes[at] < std::ssize(kModes),
                            "does not support the node mode " + Twine(modes[at]))) {
      decision.relation = kModes[modes[at]].second;
    }
    forest.nodes.push_back({decision});
  }
  for (auto [target, weight] : llvm::zip_equal(targets, weights))
    forest.nodes.push_back({.votes = {{target, weight}}});
  return forest;
}

static Tensor importEnsemble(Node &node) {
  int64_t transform = node.intAttr("post_transform", 0);
  if (!node.require(transform >= 0 && transform <= static_cast<int64_t>(PostTransform::Probit),
                    "has no post transform " + Twine(transform)))
    return node.invalid();
  Tensor scores = aggregate(node, readEnsemble(node), node.intAttr("aggregate_function", 1));
  return cast(transformScores(scores, static_cast<PostTransform>(transform)),
              node.input(0).dtype());
}

void addTrees(Table &table) {
  table.add("ai.onnx.ml.TreeEnsemble", importEnsemble);
  table.add("ai.onnx.ml.TreeEnsembleRegressor", importRegressor);
  table.add("ai.onnx.ml.TreeEnsembleClassifier", importClassifier);
}

} // namespace ingot::onnx
