#include "passes/ControlFlow.h"

#include "dialect/Sizes.h"
#include "dialect/Widening.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;

namespace ingot {

SmallVector<Value, 2> forwardedFrom(Value value) {
  if (auto result = dyn_cast<OpResult>(value)) {
    unsigned index = result.getResultNumber();
    if (auto loop = dyn_cast<scf::WhileOp>(result.getOwner()))
      return {loop.getBeforeArguments()[index]};
    if (auto choice = dyn_cast<scf::IfOp>(result.getOwner()))
      return {choice.thenYield().getOperand(index), choice.elseYield().getOperand(index)};
    return {};
  }
  auto argument = cast<BlockArgument>(value);
  auto loop = dyn_cast<scf::WhileOp>(argument.getOwner()->getParentOp());
  unsigned index = argument.getArgNumber();
  if (!loop)
    return {};
  if (argument.getOwner() == loop.getAfterBody())
    return {loop.getBeforeArguments()[index]};
  return {loop.getOperand(index), loop.getYieldOp().getOperand(index)};
}

SmallVector<Value, 2> forwardedTo(OpOperand &use) {
  Operation *user = use.getOwner();
  unsigned index = use.getOperandNumber();
  if (isa<scf::YieldOp>(user)) {
    user = user->getParentOp();
    if (isa<scf::IfOp>(user))
      return {user->getResult(index)};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(user))
    return {loop.getBeforeArguments()[index]};
  if (auto condition = dyn_cast<scf::ConditionOp>(user); condition && index > 0) {
    scf::WhileOp loop = condition.getParentOp();
    return {loop.getAfterArguments()[index - 1], loop.getResult(index - 1)};
  }
  return {};
}

void replaceCarried(scf::WhileOp loop, unsigned index, Value replacement) {
  loop.getBeforeArguments()[index].replaceAllUsesExcept(replacement, loop.getConditionOp());
  loop.getAfterArguments()[index].replaceAllUsesWith(replacement);
  loop.getResult(index).replaceAllUsesWith(replacement);
}

bool isUnchanged(scf::WhileOp loop, unsigned index) {
  Value next = loop.getYieldOp().getOperand(index);
  return next == loop.getOperand(index) || next == loop.getAfterArguments()[index];
}

void bypassUnchangedValues(scf::WhileOp loop) {
  for (auto [index, initial] : llvm::enumerate(loop.getInits()))
    if (isUnchanged(loop, index))
      replaceCarried(loop, index, initial);
}

bool isPackedOperand(OpOperand &use) {
  Operation *user = use.getOwner();
  if (decodes(user) && use.getOperandNumber() == 0)
    return llvm::any_of(user->getUses(), isPackedOperand);
  return isa<PackedMatMulOp>(user) && use.getOperandNumber() == 1;
}

void hoistInvariants(scf::WhileOp loop, function_ref<bool(Operation *)> accept) {
  auto isOutside = [&](Value value) { return value.getParentBlock()->getParentOp() != loop; };
  Shape ownNames = namesDefinedIn(loop);
  for (Block *block : {loop.getBeforeBody(), loop.getAfterBody()})
    for (Operation &op : llvm::make_early_inc_range(*block))
      if (isa<TensorOp>(op) && accept(&op) && llvm::all_of(op.getOperands(), isOutside) &&
          !usesAnyOf(&op, ownNames))
        op.moveBefore(loop);
}

/// Of a packed operand only the decoding is copied, as the packing is what should be stored.
static void copyFreeOps(OpOperand &use, IRMapping &copies) {
  Operation *source = use.get().getDefiningOp(), *user = use.getOwner();
  if (!isFree(source) || source->getBlock() == user->getBlock() ||
      (isPackedOperand(use) && !decodes(source)))
    return;
  if (Value known = copies.lookupOrNull(use.get()))
    return use.set(known);
  Operation *copy = OpBuilder(user).clone(*source);
  copies.map(use.get(), copy->getResult(0));
  use.set(copy->getResult(0));
  for (OpOperand &operand : copy->getOpOperands())
    copyFreeOps(operand, copies);
}

static void copyViewsInto(Block *block) {
  IRMapping copies;
  for (Operation &op : *block)
    for (OpOperand &use : op.getOpOperands())
      copyFreeOps(use, copies);
}

void localizeViews(ModuleOp module) {
  module.walk(copyViewsInto);
  module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (isFree(op) && op->use_empty())
      op->erase();
  });
}

} // namespace ingot
