#include "compiler/Pipeline.h"

#include "compiler/Diagnostics.h"
#include "compiler/Progress.h"
#include "compiler/Reference.h"
#include "compiler/Stages.h"
#include "compiler/formats/Model.h"
#include "passes/Passes.h"

using namespace mlir;
using llvm::Expected;

namespace ingot {
namespace {

std::unique_ptr<MLIRContext> createContext() {
  auto context = std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  context->loadDialect<IngotDialect>();
  return context;
}

/// Takes a model through the phases, down to the form that `options.target` runs.
OwningOpRef<ModuleOp> runPipeline(MLIRContext &context, Model model, const Selection &selection,
                                  const CompileOptions &options, Stages &stages) {
  // Import: the selected part of the graph, as functions on tensors.
  OwningOpRef<ModuleOp> module;
  {
    TimingScope stage = stages.start("import");
    module = importModel(context, Model(std::move(model)), selection);
  }
  if (!module || failed(stages.dump("import", *module)))
    return nullptr;

  // Differentiate: before anything is folded or merged, so that no gradient is lost.

  // Optimise: only primitives remain.
  if (failed(stages.run(*module, createDecompose())))
    return nullptr;
  (void)options;
  return module;
}

} // namespace

Expected<std::unique_ptr<Instance>> instantiate(Model model, const Selection &selection,
                                                const CompileOptions &options,
                                                const RunOptions &runOptions) {
  std::unique_ptr<MLIRContext> context = createContext();
  OwningOpRef<ModuleOp> module;
  {
    DiagnosticPrinter printer(*context, options.remarks);
    Stages stages(options.dumpDirectory);
    module = runPipeline(*context, std::move(model), selection, options, stages);
    clearProgress();
  }
  if (!module)
    return diagnosedError();
  if (options.target != "reference")
    return makeError("the CPU target is not built yet; use --target reference");
  return createReference(std::move(context), std::move(module), runOptions);
}

} // namespace ingot
