#include "compiler/import/ModuleImporter.h"

#include "compiler/import/Prune.h"

using namespace mlir;

namespace ingot {

ModuleImporter::ModuleImporter(const Source &source, const Cut &cut, OutputTypes *types)
    : source(source), cut(cut),
      module(ModuleOp::create(FileLineColLoc::get(&source.context, source.model.path, 0, 0))),
      variables(source), types(types) {}

const Program *ModuleImporter::plan(ArrayRef<NamedPort> results, ArrayRef<NamedPort> targets) {
  std::unique_ptr<FlatGraph> graph = flatten(source, cut.feeds, results, targets);
  if (!graph)
    return nullptr;
  Program &program = programs.emplace_back(Program{std::move(graph)});
  FailureOr<Steps> steps = findSchedule(*program.graph);
  if (failed(steps))
    return nullptr;
  program.steps = std::move(*steps);
  variables.findWrites(*program.graph);
  return &program;
}

void ModuleImporter::reportUnsupportedOps() const {
  auto graphs = llvm::map_to_vector(
      programs, [](const Program &program) -> const FlatGraph * { return program.graph.get(); });
  std::vector<UnsupportedOp> ops = findUnsupportedOps(graphs);
  for (const UnsupportedOp &op : ops) {
    InFlightDiagnostic error = emitError(op.firstLocation, "has an op that is not supported");
    if (op.nodes.size() > 1)
      error << "; so " << (op.nodes.size() == 2 ? "has " : "have ")
            << quoteAll(ArrayRef(op.nodes).drop_front());
    if (&op == &ops.back())
      error.attachNote()
          << "to leave a node out, --feed a tensor after it or --fetch one before it";
  }
}

LogicalResult ModuleImporter::checkOps() const {
  // One in a branch is left until it is reached, since a constant may rule that branch out.
  auto isUnsupported = [](const Step &step) {
    FlatNode *const *node = std::get_if<FlatNode *>(&step);
    return node && (*node)->kind == NodeKind::Unsupported;
  };
  if (llvm::none_of(programs, [&](const Program &program) {
        return llvm::any_of(program.steps, isUnsupported);
      }))
    return success();
  reportUnsupportedOps();
  return failure();
}

LogicalResult ModuleImporter::run(GraphImporter &importer, const Program &program,
                                  Function &function) {
  importer.run(program.steps);
  if (types)
    importer.recordTypes(*types);
  if (importer.metUnsupportedOp())
    reportUnsupportedOps();
  return failure(function.builder.failed());
}

OwningOpRef<ModuleOp> ModuleImporter::finish() {
  variables.declareIn(*module);
  return std::move(module);
}

} // namespace ingot
