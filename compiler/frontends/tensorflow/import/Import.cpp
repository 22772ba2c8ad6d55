#include "compiler/frontends/tensorflow/import/Import.h"

#include "compiler/frontends/tensorflow/import/ModuleImporter.h"
#include "compiler/frontends/tensorflow/import/Weights.h"

using namespace mlir;

namespace ingot {

/// The one result of `subgraph` is the loss, or what the loss compares with the labels.
static LogicalResult importTrainingStep(ModuleImporter &module, const Subgraph &subgraph,
                                        ArrayRef<Variable *> weights) {
  FunctionBuilder function(*module.module, "step", module.variables);
  GraphImporter importer(module.source, module.selected, *subgraph.graph, function,
                         module.variables);
  // The optimiser reads the weights even if they are in a branch that is never taken.
  for (Variable *weight : weights)
    function.read(*weight);
  if (failed(module.run(importer, subgraph, function)))
    return failure();
  function.addRequest(Role::Prediction, importer.result(subgraph.graph->results.front()));
  for (Variable *weight : weights)
    weight->wasWritten = true;
  return function.finish();
}

/// The results of `subgraph` are `ResolvedSelection::runTensors`.
static LogicalResult importRun(ModuleImporter &module, const RunFunction &wanted,
                               const Subgraph &subgraph) {
  const ResolvedSelection &selected = module.selected;
  FunctionBuilder function(*module.module, wanted.name, module.variables);
  GraphImporter importer(module.source, selected, *subgraph.graph, function, module.variables);
  ArrayRef<Edge> edges = subgraph.graph->results;
  ArrayRef<Edge> wrtEdges = edges.take_back(selected.wrt.size());
  for (Edge edge : wrtEdges)
    importer.watch(edge);
  // The shape of what --grad sums is in no result.
  for (auto [index, edge] : llvm::enumerate(edges))
    if (index != wanted.fetches.size() || !selected.gradientOf)
      importer.expose(edge);
  if (failed(module.run(importer, subgraph, function)))
    return failure();

  for (const NamedTensor &fetch : wanted.fetches)
    function.addResult(fetch.name, importer.result(edges.consume_front()));
  for (const auto &derivative : derivativesOf(selected))
    function.addRequest(derivative.first, importer.result(edges.consume_front()));
  for (auto [wrt, edge] : llvm::zip_equal(selected.wrt, wrtEdges))
    function.addRequest(Role::Wrt, importer.watched(edge), wrt.name);
  return function.finish();
}

OwningOpRef<ModuleOp> importGraphDef(MLIRContext &context, const GraphDefModel &model,
                                     const ResolvedSelection &selected, OutputTypes *types) {
  Source source(context, model);
  ModuleImporter module(source, selected, types);
  for (const Feed &variable : selected.variables)
    module.variables.setByCaller[variable.name] = variable.shape;
  const Subgraph *init = module.plan({}, selected.init);
  const Subgraph *step = init ? module.plan(selected.stepTensors(), selected.step) : nullptr;
  if (!step)
    return nullptr;
  std::vector<RunFunction> functions = selected.runFunctions();
  std::vector<const Subgraph *> runs;
  for (const RunFunction &function : functions)
    if (!runs.emplace_back(module.plan(selected.runTensors(function), {})))
      return nullptr;
  if (failed(module.checkOps()))
    return nullptr;
  FailureOr<std::vector<Variable *>> weights = std::vector<Variable *>();
  if (selected.training)
    weights = markWeights(source, *step->graph, selected.training->weights, module.variables);
  if (failed(weights))
    return nullptr;

  // In the order in which they are called, since an assignment may be what tells a shape.
  if (!selected.init.empty() && failed(module.importEffects("init", *init)))
    return nullptr;
  if (selected.training ? failed(importTrainingStep(module, *step, *weights))
                        : !selected.step.empty() && failed(module.importEffects("step", *step)))
    return nullptr;
  for (auto [function, subgraph] : llvm::zip_equal(functions, runs))
    if (failed(importRun(module, function, *subgraph)))
      return nullptr;
  return module.finish();
}

} // namespace ingot
