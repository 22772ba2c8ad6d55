#include "codegen/Profile.h"

#include "dialect/Location.h"
#include "dialect/Ops.h"

using namespace mlir;

namespace ingot {

/// On a step: the fields of its `StepTimer`.
constexpr StringLiteral kTimerAttr = "ingot.timer", kWorkAttr = "ingot.work";

std::vector<TimedLaunch> addTimers(ModuleOp module) {
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  SymbolTable symbols(module);
  std::vector<TimedLaunch> launches;
  auto add = [&](Operation *step, StringRef kernel, const Dim &work, const Dim &tasks) {
    step->setAttr(kTimerAttr, builder.getI64IntegerAttr(std::ssize(launches)));
    step->setAttr(kWorkAttr, toSizeAttr(module.getContext(), work));
    llvm::SetVector<StringRef> nodes;
    for (const NodeOrigin &node : originsOf(step->getLoc()))
      nodes.insert(node.name);
    launches.push_back({kernel.str(), {nodes.begin(), nodes.end()}, tasks.highest()});
  };
  module.walk([&](Operation *step) {
    if (auto launch = dyn_cast<LaunchOp>(step)) {
      Operation *kernel = symbols.lookup(launch.getKernel());
      add(launch, launch.getKernel(), fromSizeAttr(kernel->getAttr(kFlopsAttr)),
          fromSizeAttr(kernel->getAttr(kTasksAttr)));
    } else if (auto copy = dyn_cast<CopyOp>(step)) {
      add(copy, "", copy.countBytes(), 1);
    }
  });
  ElementsAttr zeros =
      toAttribute(module.getContext(), Array(DType::I64, {std::ssize(launches), 3}));
  VariableOp::create(builder, module.getLoc(), builder.getStringAttr(kProfileVariable),
                     TypeAttr::get(zeros.getType()), zeros, UnitAttr());
  return launches;
}

std::optional<StepTimer> findTimer(Operation *step) {
  auto row = step->getAttrOfType<IntegerAttr>(kTimerAttr);
  if (!row)
    return std::nullopt;
  return StepTimer{row.getInt(), fromSizeAttr(step->getAttr(kWorkAttr))};
}

} // namespace ingot
