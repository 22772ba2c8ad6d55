#include "compiler/view/Analysis.h"

#include "compiler/driver/Phases.h"
#include "dialect/Ops.h"

using namespace mlir;

namespace ingot {

Analysis::Analysis(const Model &model, Selection selection)
    : model(model), selection(std::move(selection)), context(MLIRContext::Threading::DISABLED) {
  context.loadDialect<IngotDialect>();
}

LogicalResult Analysis::select() {
  FailureOr<ResolvedSelection> found = resolveSelection(context, model, selection);
  if (failed(found))
    return failure();
  selected = std::move(*found);
  return success();
}

LogicalResult Analysis::trace() {
  needed = model.trace(context, selected);
  std::vector<bool> isNeeded(selected.feeds.size(), !needed || !selected.feedsAreOpen);
  if (needed)
    for (const NeededNode &node : needed->nodes)
      if (node.feed)
        isNeeded[*node.feed] = true;
  inputs.clear();
  for (auto [index, feed] : llvm::enumerate(selected.feeds))
    if (isNeeded[index])
      inputs.push_back(feed);
  return success(needed != nullptr);
}

std::string Analysis::qualify(const RunFunction &function, const std::string &name) const {
  StringRef own = name;
  return selected.signatures.empty() || selection.takeQualifier(own) ? name
                                                                     : function.name + ":" + name;
}

std::string Analysis::qualifiedName(const FedTensor &input) const {
  for (const RunFunction &function : selected.signatures)
    for (const auto &[key, tensor] : model.signatures.at(function.name).inputs)
      if (model.graph.find(tensor) == input.tensor)
        return qualify(function, key);
  return input.name;
}

bool Analysis::isState(const NamedTensor &fetch) const {
  return containsBy(selected.states, fetch.name, &StatePair::fetch);
}

Selection Analysis::settled() const {
  Selection result = selection;
  result.feeds.clear();
  for (const FedTensor &input : inputs) {
    if (input.constant && !containsBy(selection.feeds, input.name, &Feed::name))
      continue;
    PartialType type = input.type();
    Feed &feed = result.feeds.emplace_back(Feed{qualifiedName(input), type.shape, type.dtype});
    if (hasBatch(feed))
      feed.shape->front() = 1;
  }
  result.fetches.clear();
  for (const RunFunction &function : selected.runFunctions())
    for (const NamedTensor &fetch : function.fetches)
      if (!isState(fetch))
        result.fetches.push_back(qualify(function, fetch.name));
  result.sizes = selected.sizes;
  return result;
}

bool Analysis::isClosed() const {
  return llvm::all_of(settled().feeds, [](const Feed &feed) { return isFullyKnown(feed.shape); });
}

void Analysis::tryImport() {
  if (needed && isClosed())
    module = expandRequests(importModel(context, model, settled(), &types));
}

PartialType Analysis::importedType(NeededTensor tensor) const {
  auto found = types.find(tensor.node->name);
  if (found == types.end() || tensor.output >= std::ssize(found->second))
    return {};
  RankedTensorType type = found->second[tensor.output];
  return type ? PartialType{dtypeOf(type), Shape(shapeOf(type))} : PartialType();
}

PartialType variableType(const GraphNode &variable) {
  PartialType declared = variable.declaredType(0);
  PartialType type{declared.dtype, variable.shapeIsHint ? std::nullopt : declared.shape};
  if (variable.read && !isFullyKnown(type.shape))
    if (std::optional<Array> value = llvm::expectedToOptional(variable.read()))
      type.shape = toShape(value->shape());
  return type;
}

} // namespace ingot
