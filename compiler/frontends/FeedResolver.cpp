#include "compiler/frontends/FeedResolver.h"

#include "dialect/Types.h"

#include "llvm/ADT/StringSet.h"

#include <cmath>
#include <set>

using namespace mlir;

namespace ingot {
namespace {

using Side = NameLookup::Side;

class FeedResolver {
public:
  FeedResolver(MLIRContext &context, const Model &model, const Selection &selection,
               NameLookup &names, ResolvedSelection &selected)
      : context(context), model(model), selection(selection), names(names), selected(selected) {}

  void run();

private:
  InFlightDiagnostic fail(const FedTensor &feed) {
    names.hasFailed = true;
    return emitError(feed.tensor.node->locate(context));
  }
  FedTensor *findFeed(GraphTensor tensor);
  FedTensor &findOrAddFeed(const NamedTensor &named);
  /// What the model itself takes, under the names that it has for them.
  std::vector<NamedTensor> listInputs() const;

  void addListedFeeds();
  void applySizeNames(FedTensor &feed) const;
  void addConstant(const ConstantFeed &constant);
  std::optional<Array> fillWith(const FedTensor &feed, const Array &number);
  std::vector<StatePair> expand(const StatePair &pattern);
  void addState(const StatePair &state);
  void letStateStartEmpty();

  MLIRContext &context;
  const Model &model;
  const Selection &selection;
  NameLookup &names;
  ResolvedSelection &selected;
  /// The feeds whose shapes are only those of examples, and those that are state.
  std::set<GraphTensor> examples, stateFeeds;
};

} // namespace

FedTensor *FeedResolver::findFeed(GraphTensor tensor) {
  auto found = std::ranges::find(selected.feeds, tensor, &FedTensor::tensor);
  return found == selected.feeds.end() ? nullptr : &*found;
}

FedTensor &FeedResolver::findOrAddFeed(const NamedTensor &named) {
  FedTensor *feed = findFeed(named.tensor);
  return feed ? *feed : selected.feeds.emplace_back(FedTensor{named});
}

std::vector<NamedTensor> FeedResolver::listInputs() const {
  std::vector<NamedTensor> inputs;
  for (const auto &[ignored, signature] : names.signatures)
    for (const auto &[key, name] : signature.inputs)
      if (std::optional<GraphTensor> tensor = model.graph.find(name))
        inputs.push_back({key, *tensor});
  for (const GraphNode &node : model.graph.nodes)
    if (GraphTensor tensor{&node}; node.role == NodeRole::Input)
      inputs.push_back({tensor.name(), tensor});
  return inputs;
}

/// One shape serves a key in several signatures, of which some may fix an axis that it names.
static void keepDeclaredSizes(FedTensor &feed) {
  std::optional<Shape> declared = feed.tensor.declaredType().shape;
  if (feed.shape && declared && feed.shape->size() == declared->size())
    for (auto [size, own] : llvm::zip_equal(*feed.shape, *declared))
      if (!size.isFixed() && !isOpen(own))
        size = own;
}

void FeedResolver::addListedFeeds() {
  const std::optional<Training> &training = selection.training;
  std::map<GraphTensor, std::pair<const Feed *, bool>> sources;
  for (const Feed &feed : selection.feeds) {
    if (training && training->isLabels(feed.name))
      continue;
    for (const NameLookup::Match &match : names.findAll(feed.name, "feed", Side::Inputs)) {
      FedTensor &fed = findOrAddFeed(match);
      auto [source, isNew] = sources.try_emplace(match.tensor, &feed, match.isQualified);
      auto [earlier, wasQualified] = source->second;
      if (!isNew && earlier != &feed && wasQualified == match.isQualified)
        fail(fed) << "is fed twice";
      // A shape that the user wrote beats an example's, and then "KEY:NAME" beats "NAME".
      auto rankOf = [](const Feed &own, bool isQualified) {
        return std::tuple(own.shape.has_value(), !own.isExample, isQualified);
      };
      fed.dtype = feed.dtype ? feed.dtype : fed.dtype;
      if (!isNew && rankOf(feed, match.isQualified) <= rankOf(*earlier, wasQualified))
        continue;
      source->second = {&feed, match.isQualified};
      fed.shape = feed.shape;
      // A model that was exported for one example at a time is still trained on batches.
      fed.mayResizeBatch = training || feed.overridesBatch;
      if (names.hasSeveral() && !match.isQualified)
        keepDeclaredSizes(fed);
    }
  }
  for (auto [tensor, source] : sources)
    if (source.first->isExample)
      examples.insert(tensor);
}

/// Gives the axes that the model names the sizes that the user gave those names.
void FeedResolver::applySizeNames(FedTensor &feed) const {
  if (feed.shape && !examples.contains(feed.tensor))
    return;
  PartialType declared = feed.tensor.declaredType();
  Shape shape = feed.type().shape.value_or(Shape());
  if (shape.empty() || shape.size() != declared.sizeNames.size())
    return;
  for (auto [size, name] : llvm::zip_equal(shape, declared.sizeNames)) {
    const Dim *named = std::ranges::find(selection.sizes, StringRef(name), &Dim::name);
    if (named != selection.sizes.end())
      size = *named;
    else if (selection.fixedSizes.contains(name))
      size = selection.fixedSizes.at(name);
  }
  feed.shape = shape;
}

std::optional<Array> FeedResolver::fillWith(const FedTensor &feed, const Array &number) {
  PartialType type = feed.type();
  Shape shape = type.shape.value_or(Shape());
  if (!type.dtype || !isFullyKnown(shape) || !areFixed(shape) || findShapeProblem(shape)) {
    fail(feed) << "has no fixed " << (type.dtype ? "shape" : "type of numbers")
               << " for a number to take; give a file, with --constant " << feed.name
               << "=FILE.npy";
    return std::nullopt;
  }
  double value = number.doubleAt(0);
  // Beyond this, a float is not surely the integer that was typed.
  constexpr double kLargestExact = 0x1p53;
  bool isWhole =
      !isFloat(number.dtype()) || (value == std::trunc(value) && std::abs(value) <= kLargestExact);
  int64_t whole = !isFloat(number.dtype()) ? number.intAt(0)
                  : isWhole                ? static_cast<int64_t>(value)
                                           : 0;
  Array element = isFloat(*type.dtype) ? Array::fromDoubles(*type.dtype, {}, value)
                                       : Array::fromInts(*type.dtype, {}, whole);
  bool fits = isFloat(*type.dtype)
                  ? std::isfinite(element.doubleAt(0)) == std::isfinite(value)
                  : isWhole && element.intAt(0) == whole && (whole >= 0 || isSigned(*type.dtype));
  if (!fits) {
    fail(feed) << "takes " << nameOf(*type.dtype) << ", which cannot hold the value of --constant";
    return std::nullopt;
  }
  Array filled(*type.dtype, valuesOf(shape));
  for (char *next = filled.bytes().begin(); next != filled.bytes().end();)
    next = llvm::copy(element.bytes(), next);
  return filled;
}

void FeedResolver::addConstant(const ConstantFeed &constant) {
  for (const NameLookup::Match &match : names.findAll(constant.name, "fix", Side::Inputs)) {
    FedTensor &feed = findOrAddFeed(match);
    applySizeNames(feed);
    std::optional<Array> value =
        constant.isNumber ? fillWith(feed, constant.value) : constant.value;
    if (!value)
      continue;
    if (!matches(feed.shape, value->shape()))
      fail(feed) << "is fed " << toString(*feed.shape) << ", but its --constant is "
                 << toString(value->shape());
    feed.shape = toShape(value->shape());
    feed.dtype = value->dtype();
    feed.constant = std::move(value);
  }
}

std::vector<StatePair> FeedResolver::expand(const StatePair &pattern) {
  StringRef own = pattern.feed;
  if (!own.contains('*'))
    return {pattern};
  std::optional<size_t> qualifier = selection.takeQualifier(own);
  std::vector<std::string> candidates;
  for (const FedTensor &feed : selected.feeds)
    if (!feed.constant && (!selected.feedsAreOpen || model.signatures.empty()) && !qualifier)
      candidates.push_back(feed.name);
  // The placeholders of a model with signatures include those of the others.
  for (auto [index, entry] : llvm::enumerate(names.signatures))
    if (!qualifier || index == qualifier)
      llvm::append_range(candidates, llvm::make_first_range(entry.second.inputs));
  if (model.signatures.empty())
    for (const NamedTensor &input : listInputs())
      if (!findFeed(input.tensor))
        candidates.push_back(input.name);

  auto [prefix, suffix] = own.split('*');
  auto fill = [](StringRef text, StringRef middle) {
    return (text.split('*').first + middle + text.split('*').second).str();
  };
  std::vector<StatePair> pairs;
  llvm::StringSet<> seen;
  for (StringRef middle : candidates)
    if (middle.consume_front(prefix) && middle.consume_back(suffix) && seen.insert(middle).second)
      pairs.push_back({fill(pattern.feed, middle), fill(pattern.fetch, middle)});
  if (pairs.empty())
    names.fail() << "no input matches '" << pattern.feed
                 << "' of --state; `ingot inspect` lists the model's inputs and outputs";
  return pairs;
}

void FeedResolver::addState(const StatePair &state) {
  for (const NameLookup::Match &match : names.findAll(state.feed, "feed", Side::Inputs)) {
    FedTensor &feed = findOrAddFeed(match);
    if (feed.constant)
      fail(feed) << "cannot be both --state and --constant";
    else if (feed.shape && !isFullyKnown(feed.shape) && feed.shape->front() == -1)
      fail(feed) << "is --state, so it cannot have '?' for a size; name that size";
    else if (!stateFeeds.insert(feed.tensor).second && feed.name != state.feed)
      fail(feed) << "is --state under two names, '" << feed.name << "' and '" << state.feed << "'";
    feed.name = state.feed;
  }
  selected.states.push_back(state);
}

/// A size that only state has is a capacity, whatever its lower bound says.
void FeedResolver::letStateStartEmpty() {
  for (Dim &name : selected.sizes) {
    auto hasName = [&](const FedTensor &feed) {
      return feed.shape && llvm::is_contained(*feed.shape, name);
    };
    if (!llvm::all_of(llvm::make_filter_range(selected.feeds, hasName),
                      [&](const FedTensor &feed) { return stateFeeds.contains(feed.tensor); }) ||
        llvm::none_of(selected.feeds, hasName))
      continue;
    Dim length = Dim::named(name.name(), 0, name.highest());
    for (FedTensor &feed : selected.feeds)
      if (feed.shape)
        std::ranges::replace(*feed.shape, name, length);
    name = length;
  }
}

void FeedResolver::run() {
  addListedFeeds();
  // Each of several signatures takes all of its own inputs.
  selected.feedsAreOpen = selected.feeds.empty() || names.hasSeveral();
  if (selected.feedsAreOpen)
    for (const NamedTensor &input : listInputs())
      findOrAddFeed(input);
  for (const ConstantFeed &constant : selection.constants)
    addConstant(constant);
  for (const StatePair &pattern : selection.states)
    for (const StatePair &state : expand(pattern))
      addState(state);
  for (FedTensor &feed : selected.feeds)
    if (!feed.constant)
      applySizeNames(feed);
  selected.sizes = selection.sizes;
  letStateStartEmpty();
}

void resolveFeeds(MLIRContext &context, const Model &model, const Selection &selection,
                  NameLookup &names, ResolvedSelection &selected) {
  FeedResolver(context, model, selection, names, selected).run();
}

} // namespace ingot
