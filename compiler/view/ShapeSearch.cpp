// A coordinate search: each choice in turn takes the value with which the import gets furthest.

#include "compiler/view/ShapeSearch.h"

#include "compiler/driver/Phases.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/view/FeedPoints.h"

#include "llvm/ADT/SetVector.h"

#include <set>

using namespace mlir;

namespace ingot {
namespace {

/// For an image's side or a sequence's length: one that any number of poolings halve evenly, and
/// those of the common image classifiers.
constexpr std::array<int64_t, 3> kUsualLengths = {256, 224, 299};
constexpr size_t kMaxHints = 5;
/// A batch of volumes has the most axes of any usual input.
constexpr int64_t kMaxGuessedRank = 5;

/// What is chosen for one feed, where its shape does not tell.
struct AxisOrder {
  int64_t rank = 0;
  /// The size of the last axis; 0 for the same as the middle ones.
  int64_t channels = 0;
};

struct Guess {
  /// All feeds share the size of the first axis, and that of the middle ones.
  int64_t batch = 1, length = kUsualLengths[0];
  std::vector<AxisOrder> layouts;
};

} // namespace

static Selection fillIn(Selection selection, const Guess &guess) {
  for (auto [feed, layout] : llvm::zip_equal(selection.feeds, guess.layouts)) {
    Shape shape = feed.shape.value_or(Shape(layout.rank, -1));
    for (auto [axis, size] : llvm::enumerate(shape)) {
      if (!isOpen(size))
        continue;
      bool hasChannels = axis + 1 == shape.size() && layout.channels > 0;
      size = hasChannels ? layout.channels : axis == 0 ? guess.batch : guess.length;
    }
    feed.shape = shape;
    feed.dtype.reset();
  }
  return selection;
}

static std::vector<AxisOrder> listLayouts(const Feed &feed, Ints hints) {
  std::vector<AxisOrder> layouts;
  if (feed.shape && (feed.shape->empty() || !isOpen(feed.shape->back())))
    return layouts;
  for (int64_t rank : llvm::seq_inclusive<int64_t>(1, feed.shape ? 1 : kMaxGuessedRank)) {
    layouts.push_back({rank, 0});
    for (int64_t channels : hints)
      layouts.push_back({rank, channels});
  }
  return layouts;
}

IntVector ShapeSearch::findHints(const Feed &feed) const {
  auto input = llvm::find_if(
      analysis.inputs, [&](const auto &own) { return analysis.qualifiedName(own) == feed.name; });
  std::optional<GraphTensor> fed =
      input != analysis.inputs.end() ? input->tensor : analysis.model.graph.find(feed.name);
  auto start = analysis.needed->tensors.find(fed.value_or(GraphTensor()));
  if (start == analysis.needed->tensors.end())
    return {};

  DenseSet<const NeededNode *> after = {start->second.node};
  llvm::SetVector<int64_t> hints;
  for (const NeededNode &node : analysis.needed->nodes) {
    if (llvm::none_of(node.inputs,
                      [&](NeededTensor operand) { return after.contains(operand.node); }))
      continue;
    after.insert(&node);
    for (NeededTensor operand : node.inputs) {
      // A matrix or a filter has the channels that it takes as its last size but one.
      if (Shape sizes = findWeightShape(operand).value_or(Shape()); !sizes.empty())
        hints.insert(sizes[sizes.size() - std::min<size_t>(sizes.size(), 2)].highest());
      if (!node.is(NodeRole::Reshape) && !node.is(NodeRole::TakesSizes))
        continue;
      IntVector listed = findListedSizes(operand).value_or(IntVector());
      llvm::erase_if(listed, [](int64_t size) { return size <= 0; });
      hints.insert_range(listed);
      // A model that starts with a reshape often takes its examples flat.
      if (!listed.empty() && !findShapeProblem(listed))
        hints.insert(product(listed));
    }
    hints.remove_if([](int64_t size) { return size <= 0; });
    if (hints.size() >= kMaxHints)
      break;
  }
  return IntVector(hints.getArrayRef().take_front(kMaxHints));
}

Trial ShapeSearch::attempt(Selection selection) {
  --importsLeft;
  Trial trial{std::move(selection)};
  ScopedDiagnosticHandler collector(&analysis.context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() == DiagnosticSeverity::Error && trial.works())
      trial.problem = toMessage(diagnostic).text;
  });
  OutputTypes types;
  expandRequests(importModel(analysis.context, analysis.model, trial.selection, &types));
  trial.progress = llvm::count_if(
      types, [](const auto &entry) { return !entry.second.empty() && entry.second.front(); });
  return trial;
}

Trial ShapeSearch::run(const Selection &open) {
  Guess guess{.layouts = std::vector<AxisOrder>(open.feeds.size())};
  Trial best = attempt(fillIn(open, guess));
  // With no progress at all, what is wrong is not a size.
  if (best.works() || best.progress == 0 || !analysis.needed)
    return best;

  auto shapesOf = [](const Selection &selection) {
    return llvm::map_to_vector<0>(selection.feeds,
                                  [](const Feed &feed) { return toString(*feed.shape); });
  };
  std::set<SmallVector<std::string, 0>> tried = {shapesOf(best.selection)};
  bool hasImproved = true;
  auto consider = [&](function_ref<void(Guess &)> change) {
    Guess next = guess;
    change(next);
    Selection selection = fillIn(open, next);
    if (best.works() || isExhausted() || !tried.insert(shapesOf(selection)).second)
      return;
    if (Trial trial = attempt(selection); trial.works() || trial.progress > best.progress) {
      best = std::move(trial);
      guess = next;
      hasImproved = true;
    }
  };

  auto hints =
      llvm::map_to_vector<0>(open.feeds, [&](const Feed &feed) { return findHints(feed); });
  llvm::SetVector<int64_t> sizes(kUsualLengths.begin(), kUsualLengths.end());
  for (const IntVector &own : hints)
    sizes.insert_range(own);
  while (std::exchange(hasImproved, false)) {
    for (size_t index : llvm::seq(open.feeds.size()))
      for (AxisOrder layout : listLayouts(open.feeds[index], hints[index]))
        consider([&](Guess &next) { next.layouts[index] = layout; });
    for (int64_t size : sizes)
      consider([&](Guess &next) { next.length = size; });
    for (int64_t size : sizes)
      consider([&](Guess &next) { next.batch = size; });
  }
  return best;
}

} // namespace ingot
