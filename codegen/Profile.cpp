#include "codegen/Profile.h"

#include "dialect/Location.h"
#include "dialect/Ops.h"

using namespace mlir;

namespace ingot {

std::vector<TimedLaunch> addTimers(ModuleOp module) {
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  SymbolTable symbols(module);
  std::vector<TimedLaunch> launches;
  module.walk([&](LaunchOp launch) {
    launch->setAttr(kTimerAttr, builder.getI64IntegerAttr(std::ssize(launches)));
    llvm::SetVector<StringRef> nodes;
    for (const NodeOrigin &node : originsOf(launch.getLoc()))
      nodes.insert(node.name);
    Operation *kernel = symbols.lookup(launch.getKernel());
    launches.push_back({launch.getKernel().str(),
                        {nodes.begin(), nodes.end()},
                        kernel->getAttrOfType<IntegerAttr>(kFlopsAttr).getInt(),
                        kernel->getAttrOfType<IntegerAttr>(kTasksAttr).getInt()});
  });
  ElementsAttr zeros =
      toAttribute(module.getContext(), Array(DType::I64, {std::ssize(launches), 2}));
  VariableOp::create(builder, module.getLoc(), builder.getStringAttr(kProfileVariable),
                     TypeAttr::get(zeros.getType()), zeros, UnitAttr());
  return launches;
}

} // namespace ingot
