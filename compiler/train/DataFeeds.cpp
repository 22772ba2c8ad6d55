#include "compiler/train/DataFeeds.h"

using namespace llvm;

namespace ingot {

Expected<std::vector<DataFeed>> listDataFeeds(const Model &model, Selection selection,
                                              const StringMap<Array> &constants) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  DiagnosticCollector diagnostics(context);
  FailureOr<ResolvedSelection> selected = resolveSelection(context, model, selection);
  selection.feeds.clear();
  selection.states.clear();
  selection.constants.clear();
  FailureOr<ResolvedSelection> open =
      failed(selected) ? selected : resolveSelection(context, model, selection);
  if (failed(open))
    return diagnostics.takeError();
  for (const FedTensor &input : open->feeds)
    if (!containsBy(selected->feeds, input.tensor, &FedTensor::tensor))
      selected->feeds.push_back(input);

  Dependencies needed(*selected);
  for (const NamedTensor &loss : selected->stepTensors())
    needed.add(loss.tensor);
  std::vector<DataFeed> feeds;
  for (const FedTensor &feed : selected->feeds)
    if (needed.usesFeed(feed.tensor) && !feed.constant && !constants.contains(feed.name) &&
        !containsBy(selected->states, feed.name, &StatePair::feed))
      feeds.push_back({feed.name, feed.type()});
  return feeds;
}

std::vector<DataFeed> listDataFeeds(const FunctionInfo &function,
                                    const StringMap<Array> &constants) {
  std::vector<DataFeed> feeds;
  for (const TensorInfo &input : function.inputs)
    if (!constants.contains(input.name))
      feeds.push_back({input.name, {input.dtype, input.shape}});
  return feeds;
}

Feed &addDataFeed(Selection &selection, const DataArray &array, const Dim &batch) {
  auto found = std::ranges::find(selection.feeds, array.name, &Feed::name);
  Feed &feed =
      found == selection.feeds.end() ? selection.feeds.emplace_back(Feed{array.name}) : *found;
  // Rows are converted to the type that the graph declares, and reshaped if --feed says so.
  if (!feed.shape || feed.shape->empty())
    feed.shape = toShape(array.values.shape());
  feed.shape->front() = batch;
  return feed;
}

const GraphNode *findDefaultOf(const Graph &graph, StringRef feed) {
  std::optional<GraphTensor> fed = graph.find(feed);
  if (!fed || fed->node->role != NodeRole::OptionalInput || fed->node->inputs.empty())
    return nullptr;
  const GraphNode *value = fed->node->inputs.front().node;
  return value->role == NodeRole::Constant ? value : nullptr;
}

} // namespace ingot
