// Straight-line code and conditionals. ReverseLoops.cpp has the loops.

#include "passes/differentiate/Reverse.h"
#include "passes/differentiate/GradientLocation.h"

#include "dialect/Derivatives.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ingot {

void Reverse::sweep(ArrayRef<Operation *> ops, Gradients &gradients) {
  for (Operation *op : llvm::reverse(ops)) {
    auto needsRule = [&](Value result) { return active.contains(result) && gradients.has(result); };
    if (builder.failed() || llvm::none_of(op->getResults(), needsRule))
      continue;
    builder.setLoc(gradientLocation(op));
    llvm::TypeSwitch<Operation *>(op)
        .Case<CustomGradientOp, NoDerivativeOp, scf::IfOp, scf::WhileOp>(
            [&](auto typed) { passBack(typed, gradients); })
        .Default([&](Operation *) { passBack(op, gradients); });
  }
}

void Reverse::passBack(Operation *op, Gradients &gradients) {
  auto isWanted = [&](OpOperand &use) { return active.contains(use.get()) && passesGradient(use); };
  if (llvm::none_of(op->getOpOperands(), isWanted))
    return;
  Tensor seed = gradients.get(op->getResult(0));
  if (auto part = dyn_cast<SliceOp>(op))
    return gradients.addSlice(part, seed);
  if (Value input = op->getOperand(0); isa<DynamicSliceOp, GatherOp>(op) && gradients.has(input))
    return gradients.set(input, backwardInto(op, seed, gradients.get(input)));
  // The gradients that nothing wants are dead code.
  for (auto [operand, gradient] : llvm::zip_equal(op->getOpOperands(), backward(op, seed)))
    if (isWanted(operand))
      gradients.add(operand.get(), gradient);
}

/// Whether inlining the rule would give a name a second value, while the first is still in use.
static bool wouldRedefineSize(CustomGradientOp op) {
  DenseSet<Value> seeded(llvm::from_range,
                         op.getBody()->getArguments().take_front(op.getNumResults()));
  Shape names;
  for (Operation &step : *op.getBody()) {
    if (step.getNumRegions() == 0 &&
        llvm::none_of(step.getOperands(), [&](Value value) { return seeded.contains(value); }))
      continue;
    seeded.insert_range(step.getResults());
    if (auto definition = dyn_cast<DefineSizeOp>(step))
      names.push_back(definition.getSize());
  }
  auto isEarlier = [&](DefineSizeOp definition) {
    return !definition->getParentOfType<CustomGradientOp>() &&
                   llvm::is_contained(names, definition.getSize())
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return !names.empty() && op->getParentOfType<func::FuncOp>().walk(isEarlier).wasInterrupted();
}

/// The rule is inlined, so a second derivative is that of the rule's own ops.
void Reverse::passBack(CustomGradientOp op, Gradients &gradients) {
  if (wouldRedefineSize(op))
    builder.fail("can be differentiated only once: a size in its gradient rule depends on the "
                 "gradient's own values");
  SmallVector<Value> arguments;
  for (Value result : op.getResults())
    arguments.push_back(gradients.get(result).value());
  if (builder.failed())
    return;
  llvm::append_range(arguments, op.getCaptures());
  Block &rule = *op.getBody();
  IRMapping copies;
  copies.map(rule.getArguments(), arguments);
  for (Operation &step : rule.without_terminator())
    builder.clone(step, copies);
  for (auto [input, gradient] :
       llvm::zip_equal(op.getInputs(), rule.getTerminator()->getOperands()))
    if (active.contains(input))
      gradients.add(input, builder.wrap(copies.lookup(gradient)));
}

void Reverse::passBack(NoDerivativeOp op, Gradients &gradients) {
  if (llvm::any_of(op.getInputs(), [&](Value input) { return active.contains(input); }))
    builder.fail(op.getReason());
  else
    gradients.add(op.getValue(), gradients.get(op.getResult()));
}

void Reverse::passBack(scf::IfOp op, Gradients &gradients) {
  SmallVector<unsigned> positions;
  Tensors seeds, totals;
  for (OpResult result : op.getResults()) {
    if (active.contains(result) && gradients.has(result)) {
      positions.push_back(result.getResultNumber());
      seeds.push_back(gradients.get(result));
    }
  }
  SetVector<Value> targets;
  for (Region &branch : op->getRegions())
    targets.insert_range(activeCaptures(branch));
  for (Value target : targets)
    totals.push_back(gradients.has(target) ? gradients.get(target) : Tensor());

  auto predicate = op.getCondition().getDefiningOp<PredicateOp>();
  if (!predicate) {
    builder.fail("has no derivative: its condition is not an 'ingot.predicate'");
    return;
  }
  auto through = [&](Block *branch) {
    IRMapping copies;
    return replay(*branch, copies, positions, seeds, targets.getArrayRef(), totals);
  };
  totals = builder.conditional(
      builder.wrap(predicate.getCondition()), [&] { return through(op.thenBlock()); },
      [&] { return through(op.elseBlock()); });
  for (auto [target, total] : llvm::zip(targets, totals))
    gradients.set(target, total);
}

static bool onlyReports(Operation *op) { return isa<CheckOp, RequireOp, PrintOp>(op); }

Tensors Reverse::replay(Block &block, IRMapping &copies, ArrayRef<unsigned> positions,
                        ArrayRef<Tensor> seeds, ArrayRef<Value> targets, ArrayRef<Tensor> totals) {
  SmallVector<Operation *> ops;
  for (Operation &op : block.without_terminator()) {
    if (onlyReports(&op))
      continue;
    ops.push_back(builder.clone(op, copies));
    ops.back()->walk([](Operation *inner) {
      if (onlyReports(inner))
        inner->erase();
    });
  }
  for (auto [original, copy] : copies.getValueMap())
    copyActivity(original, copy);

  Gradients gradients(builder);
  for (auto [target, total] : llvm::zip_equal(targets, totals))
    if (total)
      gradients.set(target, total);
  for (auto [position, seed] : llvm::zip_equal(positions, seeds))
    gradients.add(copies.lookupOrDefault(block.getTerminator()->getOperand(position)), seed);
  sweep(ops, gradients);
  return llvm::map_to_vector<4>(targets, [&](Value target) { return gradients.get(target); });
}

SmallVector<Value> Reverse::activeCaptures(Region &region) const {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(region, region, captures);
  return llvm::filter_to_vector(captures, [&](Value value) { return active.contains(value); });
}

void Reverse::copyActivity(Value from, Value to) {
  // A new value may lie where an erased one did.
  if (active.contains(from))
    active.insert(to);
  else
    active.erase(to);
}

} // namespace ingot
