#include "passes/DeadCode.h"

#include "dialect/Sizes.h"
#include "passes/ControlFlow.h"

#include "mlir/IR/OperationSupport.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <unordered_set>

using namespace mlir;

namespace ingot {

/// The ops of a block and of its conditionals and loops, inner ones first.
static void collectOps(Block &block, SmallVectorImpl<Operation *> &ops) {
  for (Operation &op : block.without_terminator()) {
    if (isControl(&op))
      for (Region &region : op.getRegions())
        for (Block &inner : region)
          collectOps(inner, ops);
    ops.push_back(&op);
  }
}

namespace {
/// Marks from the roots, so that values that only feed each other around a loop stay dead.
class Liveness {
public:
  Liveness(Block &block, ArrayRef<Operation *> ops) : scope(block.getParent()) {
    llvm::append_range(pending, block.getTerminator()->getOperands());
    for (Operation *op : ops) {
      if (auto definition = dyn_cast<DefineSizeOp>(op))
        definitions[definition.getSize().name()].push_back(op);
      else if (!isControl(op) && !isMemoryEffectFree(op))
        mark(op);
    }
    while (!pending.empty())
      mark(pending.pop_back_val());
  }

  bool isLive(Operation *op) const { return liveOps.contains(op); }

  BitVector findDead(ValueRange values) const {
    BitVector dead;
    for (Value value : values)
      dead.push_back(!liveValues.contains(value));
    return dead;
  }

private:
  void mark(Value value) {
    if (!liveValues.insert(value).second || !scope->isAncestor(value.getParentRegion()))
      return;
    if (Operation *op = value.getDefiningOp())
      mark(op);
    else if (value.getParentRegion() == scope)
      return;
    llvm::append_range(pending, forwardedFrom(value));
  }

  void mark(Operation *op) {
    for (; op != scope->getParentOp() && liveOps.insert(op).second; op = op->getParentOp()) {
      if (auto loop = dyn_cast<scf::WhileOp>(op))
        pending.push_back(loop.getConditionOp().getCondition());
      else
        llvm::append_range(pending, op->getOperands());
      if (!definitions.empty())
        markDefinitionsFor(op);
    }
  }

  /// A block and its replay in a gradient define the same names, so the scope counts too.
  void markDefinitionsFor(Operation *user) {
    for (const Dim &name : namesIn(user))
      for (Operation *definition : definitions.lookup(name.name()))
        if (Operation *local = definition->getBlock()->findAncestorOpInBlock(*user);
            local && definition->isBeforeInBlock(local))
          mark(definition);
  }

  Region *scope;
  llvm::StringMap<SmallVector<Operation *, 2>> definitions;
  DenseSet<Operation *> liveOps;
  DenseSet<Value> liveValues;
  SmallVector<Value> pending;
};
} // namespace

/// Stops passing values into the dead results of a conditional or a loop.
static void eraseInflows(Operation *op, const BitVector &dead) {
  auto loop = dyn_cast<scf::WhileOp>(op);
  if (!loop) {
    for (Region &branch : op->getRegions())
      branch.front().getTerminator()->eraseOperands(dead);
    return;
  }
  BitVector afterCondition(dead.size() + 1);
  for (unsigned index : dead.set_bits())
    afterCondition.set(index + 1);
  loop.getConditionOp()->eraseOperands(afterCondition);
  loop.getYieldOp()->eraseOperands(dead);
  loop->eraseOperands(dead);
}

static void eraseResults(Operation *op, const BitVector &dead) {
  if (isa<scf::WhileOp>(op))
    for (Region &region : op->getRegions())
      region.front().eraseArguments(dead);
  IRRewriter(op).eraseOpResults(op, dead);
}

void eraseDeadCode(Block &block) {
  SmallVector<Operation *> ops, deadOps;
  collectOps(block, ops);
  Liveness liveness(block, ops);
  SmallVector<std::pair<Operation *, BitVector>> shrinking;
  for (Operation *op : ops) {
    if (!liveness.isLive(op)) {
      deadOps.push_back(op);
    } else if (isControl(op)) {
      auto loop = dyn_cast<scf::WhileOp>(op);
      BitVector dead =
          liveness.findDead(loop ? ValueRange(loop.getBeforeArguments()) : op->getResults());
      if (dead.any())
        shrinking.emplace_back(op, dead);
    }
  }
  // What is dead may form cycles, so all its uses go first.
  for (auto &[op, dead] : shrinking)
    eraseInflows(op, dead);
  for (Operation *op : deadOps)
    op->dropAllReferences();
  for (Operation *op : deadOps)
    op->erase();
  for (auto &[op, dead] : shrinking)
    eraseResults(op, dead);
}

void eraseDeadCode(ModuleOp module) {
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      eraseDeadCode(function.front());
}

namespace {
/// Hashes and compares ops by what they compute, and requirements by their conditions alone.
struct SameValue {
  size_t operator()(Operation *op) const {
    if (auto requirement = dyn_cast<RequireOp>(op))
      return hash_value(requirement.getSlackAttr());
    return OperationEquivalence::computeHash(op, OperationEquivalence::directHashValue,
                                             OperationEquivalence::ignoreHashValue,
                                             OperationEquivalence::IgnoreLocations);
  }
  bool operator()(Operation *a, Operation *b) const {
    if (isa<RequireOp>(a) && isa<RequireOp>(b))
      return cast<RequireOp>(a).getSlackAttr() == cast<RequireOp>(b).getSlackAttr();
    return OperationEquivalence::isEquivalentTo(a, b, OperationEquivalence::IgnoreLocations);
  }
};
using Computed = std::unordered_set<Operation *, SameValue, SameValue>;
} // namespace

/// Unlike MLIR's own pass this never compares regions, which takes quadratic time on the many
/// conditionals that one flag can have.
static void mergeEqualOps(Block &block, Computed &computed) {
  SmallVector<Operation *> added;
  for (Operation &op : llvm::make_early_inc_range(block.without_terminator())) {
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        mergeEqualOps(inner, computed);
    if (op.getNumRegions() > 0 || !(isMemoryEffectFree(&op) || isa<RequireOp, DefineSizeOp>(op)))
      continue;
    if (auto [first, isNew] = computed.insert(&op); isNew) {
      added.push_back(&op);
    } else {
      op.replaceAllUsesWith(*first);
      op.erase();
    }
  }
  for (Operation *op : added)
    computed.erase(op);
}

void eraseRedundantCode(ModuleOp module) {
  Computed computed;
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function.isExternal())
      mergeEqualOps(function.front(), computed);
  eraseDeadCode(module);
}

static DenseMap<ElementsAttr, int64_t> countHolders(ModuleOp module) {
  DenseMap<ElementsAttr, int64_t> holders;
  module.walk([&](Operation *op) {
    if (isa<ConstantOp, VariableOp, WeightsOp>(op))
      if (auto blob = op->getAttrOfType<DenseResourceElementsAttr>("value"))
        ++holders[blob];
  });
  return holders;
}

BlobReleaser::BlobReleaser(ModuleOp module) : module(module), holders(countHolders(module)) {}

BlobReleaser::~BlobReleaser() {
  DenseMap<ElementsAttr, int64_t> remaining = countHolders(module);
  for (ElementsAttr blob : llvm::make_first_range(holders))
    if (!remaining.contains(blob))
      releaseElements(blob);
}

void BlobReleaser::erase(ConstantOp constant) {
  if (auto entry = holders.find(constant.getValue());
      entry != holders.end() && --entry->second == 0)
    releaseElements(entry->first);
  constant.erase();
}

} // namespace ingot
