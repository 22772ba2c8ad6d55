#include "kernels/Passes.h"
#include "kernels/Schedule.h"
#include "kernels/Signature.h"
#include "kernels/opencl/Attributes.h"
#include "kernels/opencl/Kernel.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_GENERATEGPUKERNELS
#include "kernels/Passes.h.inc"

/// For a driver that allows a kernel smaller work-groups than the usual ones: a warp, and none.
constexpr std::array<int64_t, 2> kFallbackGroupSizes = {32, 1};

static void generateVariants(func::FuncOp function, ArrayRef<LaunchOp> launches) {
  Builder builder(function);
  Region graph;
  takeBuffers(function, launches, MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
              graph);
  function.eraseBody();

  SmallVector<Attribute> variants;
  auto add = [&](int64_t groupSize, size_t candidate) {
    opencl::Kernel kernel(function, graph.front(), groupSize, candidate);
    scheduleByAnchor(kernel, kernel.anchors());
    auto stages = llvm::map_to_vector(
        kernel.stages, [](func::FuncOp stage) -> Attribute { return SymbolRefAttr::get(stage); });
    variants.push_back(builder.getDictionaryAttr(
        {NamedAttribute(opencl::kLabelKey, builder.getStringAttr(kernel.label)),
         NamedAttribute(opencl::kStagesKey, builder.getArrayAttr(stages))}));
    return kernel;
  };
  opencl::Kernel usual = add(opencl::kGroupSize, 0);
  for (size_t candidate : llvm::seq<size_t>(1, usual.candidateCount))
    add(opencl::kGroupSize, candidate);
  if (llvm::any_of(usual.stages,
                   [](func::FuncOp stage) { return stage->hasAttr(opencl::kGroupSizeAttr); }))
    for (int64_t groupSize : kFallbackGroupSizes)
      add(groupSize, 0);

  Dim items;
  for (func::FuncOp stage : usual.stages)
    items = std::max(items.highest(), fromSizeAttr(stage->getAttr(kTasksAttr)).highest());
  function->setAttr(kTasksAttr, toSizeAttr(builder.getContext(), items));
  function->setAttr(opencl::kVariantsAttr, builder.getArrayAttr(variants));
  function->setAttr(opencl::kCandidatesAttr,
                    builder.getI64IntegerAttr(static_cast<int64_t>(usual.candidateCount)));
}

namespace {
struct GenerateGpuKernels : impl::GenerateGpuKernelsBase<GenerateGpuKernels> {
  void runOnOperation() override {
    for (auto &[function, launches] : kernelsOf(getOperation()))
      generateVariants(function, launches);
  }
};
} // namespace

} // namespace ingot
