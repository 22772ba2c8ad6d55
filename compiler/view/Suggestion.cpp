#include "compiler/view/Suggestion.h"

#include "compiler/frontends/Wording.h"
#include "compiler/view/FeedPoints.h"
#include "compiler/view/ShapeSearch.h"
#include "compiler/view/Spelling.h"

#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace ingot {

/// The variables that the results read and that have no saved value.
static std::vector<const NeededNode *> findUnsaved(const Analysis &analysis) {
  std::vector<const NeededNode *> variables;
  if (!analysis.needed)
    return variables;
  for (const NeededNode &node : analysis.needed->nodes)
    if (node.is(NodeRole::Variable) && !node.definition->read)
      variables.push_back(&node);
  return variables;
}

void initializeIfNeeded(Analysis &analysis) {
  if (!analysis.selection.init.empty())
    return;
  llvm::SetVector<StringRef> initializers;
  for (const NeededNode *variable : findUnsaved(analysis))
    if (!variable->definition->initializer.empty())
      initializers.insert(variable->definition->initializer);
  for (StringRef initializer : initializers)
    analysis.selection.init.push_back(initializer.str());
}

/// The analysis's selection with every size that the user did not give as the graph declares it.
static Selection withOpenSizes(const Analysis &analysis, Selection selection) {
  for (Feed &feed : selection.feeds) {
    for (const FedTensor &input : analysis.inputs) {
      if (analysis.qualifiedName(input) != feed.name)
        continue;
      feed.shape = input.type().shape;
      feed.dtype = input.tensor.declaredType().dtype;
    }
    feed.overridesBatch = llvm::any_of(analysis.selection.feeds, [&](const Feed &given) {
      return given.name == feed.name && hasBatch(given);
    });
  }
  return selection;
}

namespace {

/// A selection with open sizes, and the best that was made of it.
struct Candidate {
  Selection open;
  Trial trial;
};

} // namespace

/// Keeps the results that import on their own.
static std::optional<Trial> dropFailingFetches(ShapeSearch &search, Selection selection) {
  std::vector<std::string> kept;
  for (const std::string &fetch : std::exchange(selection.fetches, {})) {
    selection.fetches = {fetch};
    if (!search.isExhausted() && search.run(selection).works())
      kept.push_back(fetch);
  }
  selection.fetches = kept;
  return kept.empty() ? std::nullopt : std::optional(search.run(selection));
}

static Candidate findCandidate(Analysis &analysis) {
  Selection whole = withOpenSizes(analysis, analysis.settled());
  auto hasType = [](const Feed &feed) { return feed.dtype.has_value(); };
  if (analysis.module && llvm::all_of(whole.feeds, hasType))
    return {whole, {analysis.settled()}};

  ShapeSearch search(analysis);
  Candidate best{whole, search.run(whole)};
  for (FeedPoint point : {FeedPoint::First, FeedPoint::Described}) {
    std::optional<Selection> past = feedPastUnsupported(analysis, point);
    if (best.trial.works() || !past)
      continue;
    Candidate next{withOpenSizes(analysis, *past)};
    next.trial = search.run(next.open);
    if (next.trial.works() || next.trial.progress >= best.trial.progress)
      best = std::move(next);
  }
  if (!best.trial.works() && analysis.selection.fetches.empty() && best.open.fetches.size() > 1)
    if (std::optional<Trial> fewer = dropFailingFetches(search, best.trial.selection);
        fewer && fewer->works())
      best.trial = std::move(*fewer);
  return best;
}

static void explainFeeds(const Analysis &analysis, const Candidate &candidate,
                         std::vector<std::string> &notes) {
  std::vector<std::string> inner, guessed, untyped;
  for (auto [open, tried] :
       llvm::zip_equal(candidate.open.feeds, candidate.trial.selection.feeds)) {
    if (llvm::none_of(analysis.inputs, [&](const auto &input) {
          return analysis.qualifiedName(input) == open.name;
        }))
      inner.push_back(open.name);
    bool hasBatchOfOne = hasBatch(open) && tried.shape->front() == 1 &&
                         isFullyKnown(Shape(llvm::drop_begin(*open.shape)));
    if (!open.dtype)
      untyped.push_back(open.name);
    else if (!isFullyKnown(open.shape) && !hasBatchOfOne)
      guessed.push_back(open.name);
  }
  if (!inner.empty())
    notes.push_back("It feeds " + quoteAll(inner) +
                    " to leave out the unsupported ops and the strings that come before.");
  if (!untyped.empty())
    notes.push_back("The graph gives no type of numbers for " + quoteAll(untyped) +
                    ": name an example array as FILE.npy, or feed a tensor further down.");
  if (!guessed.empty())
    notes.push_back("The graph leaves sizes of " + quoteAll(guessed) + " open" +
                    (candidate.trial.works() ? ". These are only some that fit: put in your own."
                                             : ": put in yours for N or SHAPE."));
}

/// The flags that leave the guessed sizes to run time, up to the guesses, if that imports too.
static std::optional<std::string> suggestNamedSizes(Analysis &analysis,
                                                    const Candidate &candidate) {
  Selection named = candidate.trial.selection;
  size_t numGiven = named.sizes.size();
  std::string feeds, bounds;
  for (auto [feed, open] : llvm::zip_equal(named.feeds, candidate.open.feeds)) {
    if (!open.shape || isFullyKnown(open.shape))
      continue;
    PartialType type = {.shape = open.shape};
    for (const FedTensor &input : analysis.inputs)
      if (analysis.qualifiedName(input) == feed.name)
        type.sizeNames = input.type().sizeNames;
    std::vector<std::string> names = nameOpenSizes(type);
    for (auto [size, name] : llvm::zip_equal(*feed.shape, names)) {
      if (name.empty() || size == 1)
        continue;
      const Dim *known = std::ranges::find(named.sizes, StringRef(name), &Dim::name);
      size =
          known != named.sizes.end() ? *known : named.sizes.emplace_back(Dim::named(name, 1, size));
    }
    if (!areFixed(*feed.shape))
      feeds += " --feed " + quoteForShell(spellFeed(feed, analysis.selection.feeds));
  }
  for (const Dim &size : llvm::drop_begin(named.sizes, numGiven))
    bounds += " --size " + spellBounds(size);
  if (bounds.empty() || !ShapeSearch(analysis).attempt(named).works())
    return std::nullopt;
  return feeds + bounds;
}

Suggestion suggestCommand(Analysis &analysis, StringRef path, StringRef checkpoint) {
  Candidate candidate = findCandidate(analysis);
  Suggestion suggestion{.works = candidate.trial.works()};
  std::vector<std::string> &notes = suggestion.notes;
  explainFeeds(analysis, candidate, notes);
  if (suggestion.works)
    if (std::optional<std::string> flags = suggestNamedSizes(analysis, candidate))
      notes.push_back("For one library that takes a range of sizes, use" + *flags + ".");

  Selection spelt = candidate.trial.selection;
  for (auto [feed, open] : llvm::zip_equal(spelt.feeds, candidate.open.feeds)) {
    feed.dtype = open.dtype;
    if (!suggestion.works)
      feed.shape = open.shape;
    if (hasBatch(feed))
      feed.shape->front() = 1;
  }
  if (analysis.selected.runTensors().empty() && spelt.init.empty() && spelt.step.empty())
    spelt.fetches = {"NAME"};
  std::vector<std::string> dropped;
  for (const std::string &fetch : analysis.settled().fetches)
    if (!llvm::is_contained(spelt.fetches, fetch))
      dropped.push_back(fetch);
  if (!dropped.empty())
    notes.push_back("It leaves out " + quoteAll(dropped) + ", which cannot be compiled.");
  auto unsaved = llvm::map_to_vector(findUnsaved(analysis), std::mem_fn(&NeededNode::name));
  if (!unsaved.empty())
    notes.push_back("No checkpoint gives a value for " + quoteAll(unsaved) +
                    (spelt.init.empty() ? ": name one with --checkpoint PREFIX."
                                        : ". For trained values, put --checkpoint PREFIX in place "
                                          "of --init, which gives the initial ones."));
  if (!suggestion.works)
    notes.push_back("What stops it: " + candidate.trial.problem);
  suggestion.command = spellCommand(spelt, analysis.selection.feeds, path, checkpoint);
  return suggestion;
}

} // namespace ingot
