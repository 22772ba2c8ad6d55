#include "compiler/frontends/Model.h"

#include "compiler/frontends/Wording.h"
#include "dialect/Sizes.h"
#include "dialect/State.h"

using namespace mlir;

namespace ingot {

std::unique_ptr<NeededGraph> Model::trace(MLIRContext &, const ResolvedSelection &selected) const {
  return prune(graph, selected);
}

llvm::Expected<std::string> Model::serialize(MLIRContext &, const ResolvedSelection &,
                                             StringRef extension) const {
  return fileError(path, "ingot cannot write this " + format + " as a " + extension + " file");
}

LogicalResult Model::setWeights(MLIRContext &context, const ResolvedSelection &,
                                const llvm::StringMap<Array> &) {
  return emitFileError(context, path) << "ingot cannot write weights into this " << format;
}

static LogicalResult markState(ModuleOp module, const StatePair &state) {
  auto name = StringAttr::get(module.getContext(), state.feed);
  auto fetch = StringAttr::get(module.getContext(), state.fetch);
  bool isRead = false;
  for (auto function : module.getOps<func::FuncOp>()) {
    for (unsigned index : llvm::seq(function.getNumArguments())) {
      if (function.getArgAttr(index, kNameAttr) != name)
        continue;
      function.setArgAttr(index, kStateAttr, name);
      isRead = true;
    }
    // A fetch that two pieces of state take is two results.
    for (unsigned index : llvm::seq(function.getNumResults())) {
      if (function.getResultAttr(index, kNameAttr) != fetch ||
          function.getResultAttr(index, kStateAttr))
        continue;
      if (llvm::any_of(llvm::seq(function.getNumResults()), [&](unsigned other) {
            return function.getResultAttr(other, kStateAttr) == name;
          }))
        return emitError(module.getLoc()) << "--state gives '" << state.feed << "' two results";
      function.setResultAttr(index, kStateAttr, name);
      break;
    }
  }
  if (!isRead)
    return emitError(module.getLoc())
           << "nothing that is fetched needs '" << state.feed << "', so it cannot be --state";
  return success();
}

OwningOpRef<ModuleOp> importModel(MLIRContext &context, const Model &model,
                                  const Selection &selection, OutputTypes *types) {
  context.loadDialect<IngotDialect>();
  FailureOr<ResolvedSelection> selected = resolveSelection(context, model, selection);
  OwningOpRef<ModuleOp> module =
      failed(selected) ? nullptr : model.import(context, *selected, types);
  if (!module)
    return nullptr;
  setSizes(*module, selected->sizes);
  for (const StatePair &state : selected->states)
    if (failed(markState(*module, state)))
      return nullptr;
  return module;
}

} // namespace ingot
