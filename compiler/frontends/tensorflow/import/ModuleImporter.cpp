#include "compiler/frontends/tensorflow/import/ModuleImporter.h"

#include "compiler/frontends/import/UnsupportedOps.h"

using namespace mlir;

namespace ingot {

ModuleImporter::ModuleImporter(const Source &source, const ResolvedSelection &selected,
                               OutputTypes *types)
    : source(source), selected(selected),
      module(ModuleOp::create(FileLineColLoc::get(&source.context, source.model.path, 0, 0))),
      variables(source), types(types) {}

const Subgraph *ModuleImporter::plan(ArrayRef<NamedTensor> results, ArrayRef<NamedTensor> targets) {
  bool isDifferentiated = !results.empty() && (selected.loss || !selected.wrt.empty()) &&
                          !selected.ignoresCustomGradients;
  std::unique_ptr<FlatGraph> graph =
      flatten(source, selected.feeds, results, targets, isDifferentiated);
  return graph ? plan(std::move(graph)) : nullptr;
}

const Subgraph *ModuleImporter::plan(std::unique_ptr<FlatGraph> graph) {
  Subgraph &subgraph = subgraphs.emplace_back(Subgraph{std::move(graph)});
  FailureOr<Steps> steps = findSchedule(*subgraph.graph);
  if (failed(steps))
    return nullptr;
  subgraph.steps = std::move(*steps);
  variables.findWrites(*subgraph.graph);
  return &subgraph;
}

void ModuleImporter::reportUnsupportedOps() const {
  UnsupportedOps ops;
  for (const Subgraph &subgraph : subgraphs)
    for (const FlatNode *node : subgraph.graph->nodes)
      if (node->kind == NodeKind::Unsupported)
        ops.add(node->def->op(), node->name, node->location);
  auto explain = [](StringRef op, InFlightDiagnostic &error) {
    if (op == "XlaCallModule")
      error.attachNote() << "it holds StableHLO, which ingot does not read; convert the model with "
                            "jax2tf's native_serialization=False";
  };
  ops.report(
      explain,
      ops.contains("ControlTrigger")
          ? StringRef("this is TensorFlow 1's own gradient of a loop; have ingot derive it, with "
                      "--grad or --loss")
          : StringRef(UnsupportedOps::kAdvice));
}

LogicalResult ModuleImporter::checkOps() const {
  // One in a branch is left until it is reached, since a constant may rule that branch out.
  auto isUnsupported = [](const Step &step) {
    FlatNode *const *node = std::get_if<FlatNode *>(&step);
    return node && (*node)->kind == NodeKind::Unsupported;
  };
  if (llvm::none_of(subgraphs, [&](const Subgraph &subgraph) {
        return llvm::any_of(subgraph.steps, isUnsupported);
      }))
    return success();
  reportUnsupportedOps();
  return failure();
}

LogicalResult ModuleImporter::run(GraphImporter &importer, const Subgraph &subgraph,
                                  FunctionBuilder &function) {
  importer.run(subgraph.steps);
  if (types)
    importer.recordTypes(*types);
  if (importer.metUnsupportedOp())
    reportUnsupportedOps();
  return failure(function.builder.failed());
}

LogicalResult ModuleImporter::importEffects(StringRef name, const Subgraph &subgraph) {
  FunctionBuilder function(*module, name, variables);
  GraphImporter importer(source, selected, *subgraph.graph, function, variables);
  return failure(failed(run(importer, subgraph, function)) || failed(function.finish()));
}

OwningOpRef<ModuleOp> ModuleImporter::finish() {
  variables.declareIn(*module);
  return std::move(module);
}

} // namespace ingot
