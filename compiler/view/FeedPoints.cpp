#include "compiler/view/FeedPoints.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace ingot {
namespace {

class FeedFinder {
public:
  FeedFinder(const Analysis &analysis, FeedPoint point);
  std::optional<Selection> run() const;

private:
  /// Whether the node cannot be compiled, whatever is fed before it.
  bool isObstacle(const NeededNode &node) const;
  bool isFedAt(const NeededNode &user, NeededTensor input) const;
  Feed describe(NeededTensor tensor) const;
  /// The feeds that `results` then need, by name. `given` are those of the analysis.
  std::map<std::string, Feed> findFeeds(ArrayRef<NeededTensor> results, ArrayRef<Feed> given) const;

  const Analysis &analysis;
  FeedPoint point;
  /// Only the tensors outside functions have names that a feed can use as they are.
  std::map<NeededTensor, GraphTensor> named;
  /// The obstacles, and what depends on one with no feed in between.
  DenseSet<const NeededNode *> blocked;
};

} // namespace

static const NeededNode &skipIdentities(NeededTensor tensor) {
  while ((tensor.node->is(NodeRole::Identity) || tensor.node->is(NodeRole::OptionalInput)) &&
         tensor.output < std::ssize(tensor.node->inputs))
    tensor = tensor.node->inputs[tensor.output];
  return *tensor.node;
}

std::optional<Shape> findWeightShape(NeededTensor tensor) {
  const NeededNode &node = skipIdentities(tensor);
  if (!node.is(NodeRole::Variable) && node.definition->role != NodeRole::Constant)
    return std::nullopt;
  PartialType type = node.definition->declaredType(0);
  return type.dtype && isFloat(*type.dtype) ? type.shape : std::nullopt;
}

std::optional<IntVector> findListedSizes(NeededTensor tensor) {
  const GraphNode &node = *skipIdentities(tensor).definition;
  if (node.role != NodeRole::Constant)
    return std::nullopt;
  Shape shape = node.declaredType(0).shape.value_or(Shape());
  if (shape.size() != 1 || shape[0].highest() > kMaxRank)
    return std::nullopt;
  std::optional<Array> sizes = llvm::expectedToOptional(node.read());
  return sizes && isSigned(sizes->dtype()) ? std::optional(sizes->toInts()) : std::nullopt;
}

FeedFinder::FeedFinder(const Analysis &analysis, FeedPoint point)
    : analysis(analysis), point(point) {
  for (auto [original, tensor] : analysis.needed->tensors)
    named[tensor] = original;
  auto isBlocked = [&](const NeededNode *node) { return blocked.contains(node); };
  for (const NeededNode &node : analysis.needed->nodes) {
    auto blocks = [&](NeededTensor input) {
      return isBlocked(input.node) && !isFedAt(node, input);
    };
    if (isObstacle(node) || llvm::any_of(node.inputs, blocks) ||
        llvm::any_of(node.controls, isBlocked) || llvm::any_of(node.impliedControls, isBlocked))
      blocked.insert(&node);
  }
}

bool FeedFinder::isObstacle(const NeededNode &node) const {
  if (!node.feed)
    return node.definition->support != GraphNode::Support::Supported;
  PartialType type = analysis.selected.feeds[*node.feed].type();
  return !type.dtype && !type.otherType.empty();
}

Feed FeedFinder::describe(NeededTensor tensor) const {
  GraphTensor original = named.at(tensor);
  PartialType type = original.declaredType();
  if (!type.shape && original.node->role == NodeRole::Reshape && tensor.node->inputs.size() == 2)
    if (std::optional<IntVector> listed = findListedSizes(tensor.node->inputs[1]))
      type.shape = toShape(*listed);
  return {original.name(), type.shape, type.dtype};
}

bool FeedFinder::isFedAt(const NeededNode &user, NeededTensor input) const {
  if (!blocked.contains(input.node) || input.node->feed || !named.contains(input) ||
      isObstacle(user))
    return false;
  if (point == FeedPoint::First)
    return true;
  Feed feed = describe(input);
  return (feed.dtype && feed.shape) || llvm::any_of(user.inputs, [&](NeededTensor operand) {
           return findWeightShape(operand).value_or(Shape()).size() > 1;
         });
}

std::map<std::string, Feed> FeedFinder::findFeeds(ArrayRef<NeededTensor> results,
                                                  ArrayRef<Feed> given) const {
  std::map<std::string, Feed> feeds;
  llvm::SetVector<const NeededNode *> reached;
  for (NeededTensor result : results)
    reached.insert(result.node);
  for (size_t index = 0; index < reached.size(); ++index) {
    const NeededNode &node = *reached[index];
    for (NeededTensor input : node.inputs) {
      if (isFedAt(node, input))
        feeds.try_emplace(named.at(input).name(), describe(input));
      else
        reached.insert(input.node);
    }
    reached.insert_range(node.controls);
    reached.insert_range(node.impliedControls);
    if (node.backEdge)
      reached.insert(node.backEdge);
    for (const Feed &feed : node.feed ? given : ArrayRef<Feed>())
      if (feed.name == analysis.selected.feeds[*node.feed].name)
        feeds.try_emplace(feed.name, feed);
  }
  return feeds;
}

std::optional<Selection> FeedFinder::run() const {
  Selection selection = analysis.settled();
  std::vector<NeededTensor> results;
  selection.fetches.clear();
  for (auto [index, result] : llvm::enumerate(analysis.needed->results)) {
    bool isFetch = index < analysis.selected.fetches.size();
    if (blocked.contains(result.node) && !(isFetch && analysis.selection.fetches.empty()))
      return std::nullopt;
    if (blocked.contains(result.node))
      continue;
    results.push_back(result);
    if (isFetch && !analysis.isState(analysis.selected.fetches[index]))
      selection.fetches.push_back(analysis.selected.fetches[index].name);
  }
  if (blocked.empty() || results.empty())
    return std::nullopt;

  std::map<std::string, Feed> feeds = findFeeds(results, selection.feeds);
  selection.feeds.clear();
  llvm::append_range(selection.feeds, llvm::make_second_range(feeds));
  return selection;
}

std::optional<Selection> feedPastUnsupported(const Analysis &analysis, FeedPoint point) {
  if (!analysis.needed || !analysis.selected.signatures.empty())
    return std::nullopt;
  return FeedFinder(analysis, point).run();
}

} // namespace ingot
