#include "passes/rows/Analysis.h"

#include "dialect/Access.h"
#include "passes/ControlFlow.h"

using namespace mlir;

namespace ingot::rows {

/// The values of which each element is true exactly if each of `condition` is.
static SmallVector<Value, 2> conjunctsOf(Value condition) {
  Operation *op = condition.getDefiningOp();
  auto both = dyn_cast_if_present<BinaryOp>(op);
  auto all = dyn_cast_if_present<ReduceOp>(op);
  if (isa_and_present<ReshapeOp>(op) || (both && both.getFunction() == Binary::And) ||
      (all && all.getCombiner() == Binary::And))
    return op->getOperands();
  return {};
}

Operation *Analysis::run(llvm::iterator_range<Block::iterator> ops) {
  if (ops.empty())
    return nullptr;
  ops.begin()->getParentOfType<func::FuncOp>().walk([&](CheckOp check) {
    SetVector<Value> terms;
    terms.insert(check.getCondition());
    for (size_t index = 0; index < terms.size(); ++index) {
      terms.insert_range(conjunctsOf(terms[index]));
      if (auto test = terms[index].getDefiningOp<CompareOp>())
        facts.checked.try_emplace(test, check);
    }
  });
  visit(ops);
  return fault;
}

void Analysis::visit(llvm::iterator_range<Block::iterator> ops) {
  for (Operation &op : ops)
    if (!fault && !op.hasTrait<OpTrait::IsTerminator>())
      visit(&op);
}

void Analysis::visit(Operation *op) {
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    visitBranch(branch);
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    std::unique_ptr<Induction> &induction = facts.inductions[loop];
    if (!induction)
      induction = std::make_unique<Induction>(loop, std::vector<CarriedSize>());
    if (induction->isExact() && induction->maxTrips() == facts.batch && !facts.batch.isFixed() &&
        !facts.map)
      visitMap(loop, *induction);
    else
      visitLoop(loop);
  } else if (isa<TensorOp>(op)) {
    visitTensorOp(op);
  } else if (auto check = dyn_cast<CheckOp>(op)) {
    if (facts.claim == Claim::AsIfAlone)
      requireOfEachRow(check.getCondition(), check);
  } else if (auto requirement = dyn_cast<RequireOp>(op)) {
    if (facts.countsRows(requirement.getSlack()))
      fault = op;
  } else if (auto custom = dyn_cast<CustomGradientOp>(op)) {
    copy(custom.getValues(), custom.getResults());
  } else if (isa<PredicateOp>(op)) {
    copy(op->getOperands(), op->getResults());
  } else if (!isa<PrintOp>(op)) {
    for (Value operand : op->getOperands())
      requireShared(operand, op);
  }
}

void Analysis::visitTensorOp(Operation *op) {
  Value result = op->getResult(0);
  // Further rounds of the loop change nothing for a row that is done.
  if (op->hasAttr(kSettlesAttr) && !facts.map && !facts.of(op->getOperand(0)).mixer) {
    facts.known[result] = {};
    return;
  }
  Rows rows = facts.known[result] = carryRows(facts, op);
  std::optional<Rows> better;
  if (rows.mixer || (facts.map && updatesInPlace(op)))
    better = indexOwnRows(facts, op);
  if (!better && rows.mayCancel)
    better = cancelNumbers(facts, result);
  // No formula is followed through other anchors, so the ops after one need not try.
  rows.mayCancel &= !isAnchor(op) || isa<ConcatOp, ReduceOp>(op);
  facts.known[result] = better.value_or(rows);
}

void Analysis::requireShared(Value value, Operation *user) {
  if (Rows rows = facts.of(value); !rows.isShared() && !fault)
    fault = rows.mixer ? rows.mixer : user;
}

void Analysis::requireOfEachRow(Value condition, CheckOp check) {
  SetVector<Value> terms;
  terms.insert(condition);
  for (size_t index = 0; index < terms.size(); ++index) {
    Value term = terms[index];
    // In a map nothing is known of the other rows.
    if (!facts.of(term).mixer && !facts.map)
      continue;
    if (SmallVector<Value, 2> parts = conjunctsOf(term); parts.empty() || facts.map)
      requireShared(term, check);
    else
      terms.insert_range(parts);
  }
}

void Analysis::copy(ValueRange sources, ValueRange targets) {
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    Rows rows = facts.of(source);
    facts.known[target] = rows;
  }
}

bool Analysis::flow(ValueRange sources, ValueRange targets, Operation *op) {
  bool changed = false;
  for (auto [source, target] : llvm::zip_equal(sources, targets)) {
    Rows joined = join(facts.of(target), facts.of(source), op);
    changed |= std::exchange(facts.known[target], joined) != joined;
  }
  return changed;
}

/// The check that fails whenever the branch's condition does not hold, as in TensorFlow's asserts.
static CheckOp findGuardedCheck(scf::IfOp branch) {
  auto predicate = branch.getCondition().getDefiningOp<PredicateOp>();
  if (predicate && branch.elseBlock())
    for (CheckOp check : branch.elseBlock()->getOps<CheckOp>())
      if (withoutReshapes(check.getCondition()) == withoutReshapes(predicate.getCondition()))
        return check;
  return nullptr;
}

void Analysis::visitBranch(scf::IfOp branch) {
  if (CheckOp check = findGuardedCheck(branch)) {
    if (facts.claim == Claim::AsIfAlone)
      requireOfEachRow(branch.getCondition().getDefiningOp()->getOperand(0), check);
    visit(branch.thenBlock()->without_terminator());
    return copy(branch.thenYield().getOperands(), branch.getResults());
  }
  requireShared(branch.getCondition(), branch);
  for (Region &region : branch->getRegions())
    for (Block &block : region)
      visit(block.without_terminator());
  if (branch.getNumResults() == 0)
    return;
  copy(branch.thenYield().getOperands(), branch.getResults());
  flow(branch.elseYield().getOperands(), branch.getResults(), branch);
}

void Analysis::visitLoop(scf::WhileOp loop) {
  copy(loop.getInits(), loop.getBeforeArguments());
  do {
    visit(loop.getBeforeBody()->without_terminator());
    requireShared(loop.getConditionOp().getCondition(), loop);
    copy(loop.getBeforeArguments(), loop.getAfterArguments());
    visit(loop.getAfterBody()->without_terminator());
  } while (!fault && flow(loop.getYieldOp().getResults(), loop.getBeforeArguments(), loop));
  copy(loop.getBeforeArguments(), loop.getResults());
}

bool Analysis::keepsOtherRows(Value value, Value table) const {
  // Each step keeps the row-major positions, so all of them agree on which elements are the row's.
  SetVector<Value> sources;
  sources.insert(value);
  for (size_t index = 0; index < sources.size(); ++index) {
    Value source = sources[index];
    if (source == table)
      continue;
    Operation *op = source.getDefiningOp();
    if (op && (isa<ReshapeOp>(op) || forwardsValue(op) || facts.updatesOfOwnRow.contains(op)))
      sources.insert(op->getOperand(0));
    else if (SmallVector<Value, 2> earlier = forwardedFrom(source);
             !earlier.empty() &&
             facts.map->isProperAncestor(op ? op : source.getParentBlock()->getParentOp()))
      sources.insert_range(earlier);
    else
      return false;
  }
  return true;
}

/// If each iteration changes only its own row of what is carried, then that row is as the loop
/// found it when its turn comes, and stays as its turn leaves it: as in a batch of one.
void Analysis::visitMap(scf::WhileOp loop, const Induction &induction) {
  Block::BlockArgListType carried = loop.getAfterArguments();
  copy(loop.getInits(), carried);
  SmallVector<unsigned> tables;
  SmallVector<std::optional<Shape>> first = induction.valuesAt(0), second = induction.valuesAt(1);
  bool countsUp = false;
  for (unsigned index : llvm::seq(loop.getNumOperands())) {
    if (isUnchanged(loop, index))
      continue;
    bool isCounter = first[index] && first[index]->size() == 1;
    if (!isCounter)
      tables.push_back(index);
    else if (facts.claim == Claim::AsIfAlone)
      facts.known[carried[index]] = Rows::numberedBy(loop);
    countsUp |= isCounter && always(first[index]->front() < second[index]->front());
  }

  // The condition runs once more than there are rows, so nothing that it does may matter.
  for (Value argument : loop.getBeforeArguments())
    facts.known[argument] = Rows::mixedBy(loop);
  visit(loop.getBeforeBody()->without_terminator());

  facts.map = loop;
  facts.isMapReversed = !countsUp;
  for (bool changed = true; changed && !fault;) {
    visit(loop.getAfterBody()->without_terminator());
    changed = false;
    for (unsigned index : tables) {
      Value next = loop.getYieldOp().getOperand(index);
      if (!facts.of(next).mixer && !keepsOtherRows(next, carried[index]))
        changed |= !std::exchange(facts.known[carried[index]], Rows::mixedBy(loop)).isLost();
      else
        changed |= flow(next, carried[index], loop);
    }
  }
  facts.map = nullptr;
  copy(carried, loop.getResults());
}

} // namespace ingot::rows
