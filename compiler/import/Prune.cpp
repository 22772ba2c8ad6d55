#include "compiler/import/Prune.h"

#include "compiler/import/FlatGraph.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace ingot {

std::vector<UnsupportedOp> findUnsupportedOps(ArrayRef<const FlatGraph *> graphs) {
  std::vector<UnsupportedOp> ops;
  llvm::StringMap<size_t> positions;
  llvm::StringSet<> seen;
  for (const FlatGraph *graph : graphs) {
    for (const FlatNode *node : graph->nodes) {
      if (node->kind != NodeKind::Unsupported || !seen.insert(node->name).second)
        continue;
      auto [position, isNew] = positions.try_emplace(node->def->op(), ops.size());
      if (isNew)
        ops.push_back({node->def->op(), {}, node->location});
      ops[position->second].nodes.push_back(node->name.str());
    }
  }
  return ops;
}

FailureOr<PrunedModel> pruneModel(MLIRContext &context, const Model &model,
                                  const Selection &selection) {
  Source source(context, model);
  FailureOr<Cut> cut = findCut(source, selection);
  if (failed(cut))
    return failure();
  std::vector<NamedPort> targets = cut->init;
  llvm::append_range(targets, cut->step);
  llvm::append_range(targets, cut->stepTensors());
  std::unique_ptr<FlatGraph> graph = flatten(source, cut->feeds, cut->runTensors(), targets);
  if (!graph)
    return failure();

  PrunedModel pruned{*cut, {}, graph->functions, findUnsupportedOps(graph.get())};
  DenseSet<const proto::NodeDef *> needed(graph->originals.begin(), graph->originals.end());
  for (const proto::NodeDef &node : model.graph->node())
    if (needed.contains(&node))
      pruned.nodes.push_back(&node);
  std::vector<bool> isUsed(cut->feeds.size());
  for (const FlatNode *node : graph->nodes)
    if (node->kind == NodeKind::Feed)
      isUsed[node->number] = true;
  pruned.cut.feeds.clear();
  for (auto [position, feed] : llvm::enumerate(cut->feeds))
    if (isUsed[position])
      pruned.cut.feeds.push_back(feed);
  return pruned;
}

} // namespace ingot
