// The bounds on an element that follow from the selects around it, and from checks.

#include "passes/rows/ElementFinder.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot::rows {

void ElementFinder::assume(Value condition, Dims position, bool holds) {
  Operation *op = condition.getDefiningOp();
  if (!op || ++steps >= kMaxSteps)
    return;
  Binary ofAll = holds ? Binary::And : Binary::Or;
  if (auto test = dyn_cast<CompareOp>(op)) {
    assumptions.push_back({test, Shape(position), holds});
  } else if (isa<UnaryOp>(op)) {
    assume(op->getOperand(0), position, !holds);
  } else if (auto view = dyn_cast<ViewOp>(op)) {
    assume(op->getOperand(0), positionInOperand(view, position), holds);
  } else if (auto both = dyn_cast<BinaryOp>(op); both && both.getFunction() == ofAll) {
    for (Value operand : op->getOperands())
      assume(operand, position, holds);
  } else if (auto all = dyn_cast<ReduceOp>(op); all && all.getCombiner() == ofAll) {
    for (Dims term : findFewTerms(all, position))
      assume(all.getInput(), term, holds);
  }
}

void ElementFinder::narrow(Cases &cases, Value value, Dims position) {
  // A condition on the batch itself is not proved by supposing that it holds.
  if (isNarrowing || !isExact(dtypeOf(value)) || !algebra.isLocal(cases))
    return;
  llvm::SaveAndRestore narrowing(isNarrowing, true);
  llvm::SaveAndRestore afresh(provedDepth, int64_t{0});
  for (OpOperand &use : value.getUses()) {
    CheckOp check = facts.checked.lookup(use.getOwner());
    if (check && check->getBlock()->findAncestorOpInBlock(*user))
      narrow(cases, use, position, /*holds=*/true);
    for (size_t index : llvm::seq(assumptions.size()))
      if (assumptions[index].test == use.getOwner() &&
          Dims(assumptions[index].position) == position)
        narrow(cases, use, position, assumptions[index].holds);
  }
}

void ElementFinder::narrow(Cases &cases, OpOperand &use, Dims position, bool holds) {
  auto test = cast<CompareOp>(use.getOwner());
  Comparison relation = test.getRelation();
  Cases limit = find(test->getOperand(1 - use.getOperandNumber()), position);
  if (relation == Comparison::Eq || relation == Comparison::Ne || limit.size() != 1 ||
      !algebra.isLocal(limit))
    return;
  bool isLess = relation == Comparison::Lt || relation == Comparison::Le;
  bool isBelow = (isLess == holds) == (use.getOperandNumber() == 0);
  int64_t gap = (relation == Comparison::Lt || relation == Comparison::Gt) == holds ? 1 : 0;
  std::optional<Dim> end = isBelow ? limit[0].most() : limit[0].least();
  for (Element &one : cases) {
    if (!end || one.isExact())
      continue;
    Dim bound = *end - one.base + (isBelow ? -gap : gap);
    if (isBelow)
      one.high = minimum(one.high.value_or(bound), bound);
    else
      one.low = maximum(one.low.value_or(bound), bound);
  }
}

} // namespace ingot::rows
