#include "compiler/Phases.h"

#include "compiler/NumericChecks.h"
#include "kernels/Passes.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {
namespace {

template <typename Options>
Options tunedFor(const Cpu &cpu) {
  return {cpu.vectorBytes, cpu.vectorRegisters, cpu.level1Bytes, cpu.level2Bytes, cpu.hasFma};
}

} // namespace

LogicalResult runPhases(ModuleOp module, Phase last, const CompileOptions &options, const Cpu &cpu,
                        Stages &stages, bool isPiece) {
  auto fails = [&](auto... passes) { return failed(stages.run(module, std::move(passes)...)); };

  // Derivatives come before anything is folded or merged, so that none is lost.
  if (fails(createDifferentiate({options.maxIterations})))
    return failure();
  if (options.checkNumerics && fails(createCheckNumerics()))
    return failure();
  if (fails(createDecompose(), createLowerFills()))
    return failure();
  if (last == Phase::Primitives)
    return success();

  if (fails(createSimplify(), createFoldConstants(), createSimplify(), createFoldScales()))
    return failure();
  if (last == Phase::Optimized)
    return success();

  // Products take the form that the processor's tiles read. Folding then packs the weights.
  auto packing = tunedFor<PackOperandsOptions>(cpu);
  packing.anyRows = isPiece;
  if (fails(createMergeProducts(), createWidenSums(),
            createUseWinograd(tunedFor<UseWinogradOptions>(cpu)), createLowerConvolutions(),
            createPackOperands(packing), createFoldConstants(), createSimplify()))
    return failure();

  if (options.target == "opencl" && fails(createSplitConcats(), createSplitReductions()))
    return failure();

  if (fails(createFuse({!options.noFusion, options.remarks})))
    return failure();
  if (last == Phase::Fused)
    return success();

  return stages.run(module, createOutlineKernels(), createPlanMemory());
}

LogicalResult generateForCpu(ModuleOp module, const CompileOptions &options, const Cpu &cpu,
                             Stages &stages) {
  constexpr int64_t kOpenClLanes = 16;
  auto tuning = tunedFor<GenerateKernelsOptions>(cpu);
  if (options.target == "opencl")
    tuning.maxLanes = kOpenClLanes;
  return stages.run(module, createGenerateKernels(tuning));
}

LogicalResult generateForGpu(ModuleOp module, Stages &stages) {
  return stages.run(module, createGenerateGpuKernels());
}

} // namespace ingot
