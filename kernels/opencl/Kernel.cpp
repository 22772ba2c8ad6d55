#include "kernels/opencl/Kernel.h"

#include "dialect/CacheLine.h"
#include "kernels/Signature.h"
#include "kernels/opencl/Attributes.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot::opencl {

Kernel::Kernel(func::FuncOp declaration, Block &graph, int64_t groupSize, size_t candidate)
    : groupSize(groupSize), operations(fromSizeAttr(declaration->getAttr(kFlopsAttr))),
      label("groups of " + std::to_string(groupSize)), declaration(declaration), graph(graph),
      candidate(candidate) {}

SmallVector<Operation *> Kernel::anchors() const {
  return llvm::filter_to_vector(llvm::make_pointer_range(graph), isAnchor);
}

void Kernel::addStage(const Work &work, function_ref<void(Stage &)> build) {
  OpBuilder builder(declaration);
  func::FuncOp function = builder.cloneWithoutRegions(declaration);
  function.setName(llvm::formatv("{0}.groups{1}.candidate{2}.stage{3}", declaration.getName(),
                                 groupSize, candidate, stages.size())
                       .str());
  stages.push_back(function);
  Stage stage(graph, *function.addEntryBlock());
  build(stage);
  stage.code.finish();

  MLIRContext *context = builder.getContext();
  function->setAttr(kTasksAttr, toSizeAttr(context, stage.items * isLaunched));
  function->setAttr(kFlopsAttr, toSizeAttr(context, work.operations));
  function->setAttr(kChainAttr, toSizeAttr(context, work.chain));
  function->setAttr(kIndexTypeAttr, TypeAttr::get(registerType(context, stage.code.indexType())));
  if (stage.groupSize != 0)
    function->setAttr(kGroupSizeAttr, builder.getI64IntegerAttr(stage.groupSize));
}

void Kernel::when(const Condition &condition, function_ref<void()> add) {
  llvm::SaveAndRestore outer(isLaunched, isLaunched * condition.indicator());
  add();
}

Temporary Kernel::reserve(DType dtype, const Dim &size) {
  Temporary temporary{dtype, std::max<int64_t>(size.highest(), 1), workspaceBytes};
  workspaceBytes += llvm::alignTo<int64_t>(temporary.size * bytesOf(dtype), kCacheLine);
  return temporary;
}

size_t Kernel::choose(ArrayRef<std::string> labels) {
  candidateCount = labels.size();
  label = labels[candidate];
  return candidate;
}

} // namespace ingot::opencl
