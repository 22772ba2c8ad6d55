#include "passes/differentiate/Activity.h"

#include "dialect/Derivatives.h"
#include "passes/ControlFlow.h"

using namespace mlir;

namespace ingot {

/// Whether a gradient passes from an op's results to an operand, by any rule.
static bool carriesGradient(OpOperand &operand) {
  auto custom = dyn_cast<CustomGradientOp>(operand.getOwner());
  if (!custom)
    return passesGradient(operand);
  size_t index = operand.getOperandNumber(), first = custom.getValues().size();
  return index >= first && index < first + custom.getInputs().size();
}

/// A derivative that is still to be generated comes later, so the search ends there.
static DenseSet<Value> findVaried(ValueRange wrt) {
  DenseSet<Value> varied;
  for (SmallVector<Value> pending(wrt); !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!isFloat(dtypeOf(value)) || sizeOf(value) == 0 || !varied.insert(value).second)
      continue;
    for (OpOperand &use : value.getUses()) {
      if (isControl(use.getOwner()))
        llvm::append_range(pending, forwardedTo(use));
      else if (!use.getOwner()->hasTrait<trait::Request>() && carriesGradient(use))
        llvm::append_range(pending, use.getOwner()->getResults());
    }
  }
  return varied;
}

/// What control flow passes on as `value`, or the operands of its op that `counts` takes.
static void appendSources(Value value, function_ref<bool(OpOperand &)> counts,
                          SmallVectorImpl<Value> &sources) {
  llvm::append_range(sources, forwardedFrom(value));
  if (Operation *op = value.getDefiningOp(); op && !isControl(op))
    for (OpOperand &operand : op->getOpOperands())
      if (counts(operand))
        sources.push_back(operand.get());
}

DenseSet<Value> findActiveValues(Value of, ValueRange wrt) {
  DenseSet<Value> varied = findVaried(wrt), active;
  for (SmallVector<Value> pending = {of}; !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!varied.contains(value) || !active.insert(value).second)
      continue;
    appendSources(value, carriesGradient, pending);
  }
  return active;
}

/// Levels of more than 16 bits have no op, and are a cast of floats that refuse a gradient.
static bool roundsToLevels(Operation *op) {
  return isa<QuantizeOp>(op) || (isa<CastOp>(op) && isInteger(dtypeOf(op->getResult(0))) &&
                                 op->getOperand(0).getDefiningOp<NoDerivativeOp>());
}

/// Whether an op's results would owe a gradient to an operand, if integers had gradients. A
/// comparison has none in the model with floats either.
static bool dependsOnLevels(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (isa<CustomGradientOp, SurrogateOp, StopGradientOp>(op))
    return carriesGradient(operand);
  return !isa<CompareOp>(op) && !op->hasTrait<trait::ReadsOnlyType>() &&
         !op->hasTrait<trait::Request>();
}

Operation *findRoundingBetween(Value of, ValueRange wrt) {
  DenseSet<Value> varied = findVaried(wrt), reached;
  auto isVaried = [&](Value value) { return varied.contains(value); };
  auto isRounding = [&](Operation *op) {
    return op && roundsToLevels(op) && llvm::any_of(op->getOperands(), isVaried);
  };
  // Models hold many small requests, so this looks far back only if there may be something to find.
  if (llvm::none_of(varied,
                    [&](Value value) { return llvm::any_of(value.getUsers(), isRounding); }))
    return nullptr;
  for (SmallVector<Value> pending = {of}; !pending.empty();) {
    Value value = pending.pop_back_val();
    if (sizeOf(value) == 0 || !reached.insert(value).second)
      continue;
    Operation *op = value.getDefiningOp();
    if (isRounding(op))
      return op;
    appendSources(value, dependsOnLevels, pending);
  }
  return nullptr;
}

} // namespace ingot
