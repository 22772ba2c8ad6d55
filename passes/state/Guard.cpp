#include "passes/state/Guard.h"

#include "dialect/Access.h"
#include "dialect/Ops.h"

using namespace mlir;

namespace ingot {

constexpr StringLiteral kFlag = "ingot/state_is_whole";

static bool contains(Operation &outer, function_ref<bool(Operation *)> test) {
  return outer
      .walk(
          [&](Operation *op) { return test(op) ? WalkResult::interrupt() : WalkResult::advance(); })
      .wasInterrupted();
}

/// The first op of the function's own block that replaces state, if the call can still fail then.
static Operation *findEarlyUpdate(func::FuncOp function) {
  auto replaced = function->getAttrOfType<ArrayAttr>(kReplacesAttr);
  auto isReplaced = [&](Value buffer) {
    auto argument = dyn_cast<BlockArgument>(buffer);
    return argument && llvm::is_contained(
                           replaced, function.getArgAttr(argument.getArgNumber(), kVariableAttr));
  };
  auto updates = [&](Operation *op) {
    if (auto launch = dyn_cast<LaunchOp>(op))
      return llvm::any_of(launch.getOutputs(), isReplaced);
    return isa<CopyOp>(op) && isReplaced(cast<CopyOp>(op).getTarget());
  };
  Block &body = function.front();
  auto first = llvm::find_if(body, [&](Operation &op) { return contains(op, updates); });
  auto mayFail = [](Operation &op) { return contains(op, llvm::IsaPred<CheckOp, RequireOp>); };
  return std::any_of(first, body.end(), mayFail) ? &*first : nullptr;
}

static void useFlag(func::FuncOp function, VariableOp flag, Operation *earlyUpdate) {
  OpBuilder builder = OpBuilder::atBlockBegin(&function.front());
  Location location = builder.getUnknownLoc();
  MemRefType type = bufferType(flag.getType());
  NamedAttrList marks;
  marks.set(kVariableAttr, FlatSymbolRefAttr::get(flag.getSymNameAttr()));
  marks.set(kTypeAttr, flag.getTypeAttr());
  marks.set(kReadsAttr, builder.getUnitAttr());
  if (earlyUpdate)
    marks.set(kWritesAttr, builder.getUnitAttr());
  std::ignore = function.insertArgument(function.getNumArguments(), type,
                                        marks.getDictionary(builder.getContext()), location);
  Value buffer = function.getArguments().back();
  CheckOp::create(builder, location, buffer,
                  "an earlier call failed after it had changed the state; reset that first");
  if (!earlyUpdate)
    return;
  for (auto [next, isWhole] : {std::pair{earlyUpdate, false}, {&function.front().back(), true}}) {
    builder.setInsertionPoint(next);
    auto value = DenseElementsAttr::get(cast<ShapedType>(flag.getType()), isWhole);
    CopyOp::create(builder, location, WeightsOp::create(builder, location, type, value), buffer,
                   Attribute());
  }
}

void guardState(ModuleOp module) {
  SmallVector<std::pair<func::FuncOp, Operation *>> functions;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (function->hasAttr(kReplacesAttr))
      functions.emplace_back(function, findEarlyUpdate(function));
    function->removeAttr(kReplacesAttr);
  }
  if (llvm::none_of(functions, [](const auto &entry) { return entry.second; }))
    return;
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  RankedTensorType type = tensorType(module.getContext(), DType::Bool, {});
  auto flag = VariableOp::create(builder, module.getLoc(), kFlag, type,
                                 DenseElementsAttr::get(type, true), /*hidden=*/true);
  for (auto [function, earlyUpdate] : functions)
    useFlag(function, flag, earlyUpdate);
}

} // namespace ingot
