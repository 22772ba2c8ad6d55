#include "passes/ConstantWork.h"

#include "dialect/Sizes.h"
#include "dialect/Widening.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace ingot {

/// The operands, and what the op's regions take from outside.
static SetVector<Value> inputsOf(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}

static StringRef reasonFor(Operation *op) {
  if (op->getNumRegions() > 0)
    return "it is a loop, and those are not run at compile time";
  if (decodes(op))
    return "they are narrow numbers, which stay so in memory";
  return "its result, or the work for it, is far larger than they are";
}

void explainConstantWork(ModuleOp module) {
  // For each value that follows from constants, the first op on its way that is work, or null.
  DenseMap<Value, Operation *> causes;
  DenseSet<Location> explained;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<TensorOp, scf::WhileOp>(op) || (isa<TensorOp>(op) && !hasFixedSizes(op)))
      return WalkResult::advance();
    Operation *cause = nullptr;
    for (Value input : inputsOf(op)) {
      auto found = causes.find(input);
      if (found == causes.end())
        return WalkResult::advance();
      cause = cause ? cause : found->second;
    }
    if (decodes(op) || !(isFree(op) || isa<ConstantOp>(op))) {
      cause = cause ? cause : op;
      if (explained.insert(op->getLoc()).second)
        emitRemark(op->getLoc()) << "works on constants alone in every call: " << reasonFor(cause);
    }
    for (Value result : op->getResults())
      causes[result] = cause;
    return WalkResult::skip();
  });
}

} // namespace ingot
