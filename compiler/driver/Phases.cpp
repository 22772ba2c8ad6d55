#include "compiler/driver/Phases.h"

#include "kernels/Passes.h"
#include "passes/Passes.h"

#include "mlir/Pass/PassManager.h"

namespace ingot {

PassList passesOf(Phase first, Phase last, const CompileOptions &options, bool isPiece) {
  PassList passes, phase;
  auto add = [&](std::unique_ptr<mlir::Pass> pass, bool isWanted = true) {
    if (isWanted)
      phase.push_back(std::move(pass));
  };
  auto reach = [&](Phase end) {
    add(createVerifyPhase({end}));
    if (first <= end && end <= last)
      llvm::move(phase, std::back_inserter(passes));
    phase.clear();
  };
  bool mayRound = !options.exact, usesOpenCl = options.device != Device::Host;
  bool quantizes = options.quantization.has_value();
  bool fusesAttention = mayRound && !options.noFusion;

  // What the frontend has only marked becomes a part of the graph.
  add(createAddLoss());
  add(createAddOptimizer());
  add(createAddDerivatives());
  reach(Phase::Imported);

  add(createAvoidDoubles(), usesOpenCl);
  // Derivatives come before anything is folded or merged, so that none is lost.
  add(createQuantize({.beforeDerivatives = true}), quantizes);
  add(createDifferentiate({options.maxIterations}));
  add(createCheckNumerics(), options.checkNumerics);
  add(createKeepState());
  add(createAddShapes());
  reach(Phase::Differentiated);

  add(createDecompose());
  add(createLowerFills());
  reach(Phase::Decomposed);

  add(createKeepNarrow());
  add(createSimplify({options.exact}));
  add(createFoldConstants());
  add(createAssignLayouts());
  add(createSimplify({options.exact}));
  add(createFoldConstants());
  add(createFoldScales({options.remarks}), mayRound);
  add(createQuantize(), quantizes);
  reach(Phase::Optimized);

  // Products take the form that the processor's tiles read. Folding then packs the weights.
  add(createWidenSums());
  add(createUseIntegers(), mayRound);
  add(createSimplify({options.exact}));
  add(createFoldConstants());
  add(createMergeProducts());
  add(createUseWinograd({options.remarks}), mayRound);
  add(createLengthenRuns(), options.device != Device::OpenclGpu);
  add(createPackIntegers());
  add(createLowerConvolutions());
  add(createPackOperands({isPiece, fusesAttention}));
  add(createFoldConstants());
  add(createSimplify({options.exact}));
  add(createShareTables());
  add(createPackNibbles());
  add(createSplitConcats(), usesOpenCl);
  add(createCountOnHost(), usesOpenCl);
  reach(Phase::Lowered);

  add(createFuse({!options.noFusion, options.remarks, fusesAttention}));
  reach(Phase::Fused);

  add(createOutlineKernels());
  add(createPlanMemory());
  reach(Phase::Planned);

  add(options.device == Device::OpenclGpu ? createGenerateGpuKernels() : createGenerateKernels());
  reach(Phase::Scheduled);
  return passes;
}

mlir::OwningOpRef<mlir::ModuleOp> expandRequests(mlir::OwningOpRef<mlir::ModuleOp> module) {
  if (!module)
    return nullptr;
  mlir::PassManager manager(module->getContext());
  for (std::unique_ptr<mlir::Pass> &pass : passesOf(Phase::Imported, Phase::Imported, {}))
    manager.addPass(std::move(pass));
  return mlir::succeeded(manager.run(*module)) ? std::move(module) : nullptr;
}

} // namespace ingot
