#include "dialect/Access.h"
#include "dialect/Location.h"
#include "passes/AttentionMasks.h"
#include "passes/Chains.h"
#include "passes/ConstantWork.h"
#include "passes/ControlFlow.h"
#include "passes/Grouping.h"
#include "passes/Passes.h"
#include "passes/differentiate/GradientLocation.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

#include <set>

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_FUSE
#include "passes/Passes.h.inc"

static std::string describe(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>())
    return "a result";
  SmallVector<NodeOrigin> origins = originsOf(op->getLoc());
  return origins.empty() ? op->getName().getStringRef().str() : origins.front().describe();
}

static void explain(const Epilogue &epilogue, bool fuse) {
  Location location = epilogue.anchor->getLoc();
  if (epilogue.unfusedActivation) {
    Operation *other = epilogue.otherUser;
    std::string input = "the input of " + describe(epilogue.unfusedActivation);
    emitRemark(location) << "activation not fused: "
                         << (isInGradient(other) ? "the gradient needs " + input
                                                 : input + " is also needed by " + describe(other));
  } else if (epilogue.activation && !fuse) {
    emitRemark(location) << "activation not fused: fusion is turned off";
  } else if (!epilogue.ops.empty() && fuse) {
    llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>> names;
    for (Operation *op : epilogue.ops)
      if (isPointwise(op))
        names.insert(describe(op));
    emitRemark(location) << "fused with " << llvm::join(names, ", ");
  }
}

/// Of two anchors whose results meet, the later one takes the ops that follow.
static SmallVector<Epilogue> findEpilogues(Block &block) {
  SmallVector<Epilogue> epilogues;
  llvm::DenseSet<Operation *> claimed;
  for (Operation &op : llvm::reverse(block))
    if (isContraction(&op))
      epilogues.emplace_back(&op, claimed);
  return epilogues;
}

/// Brings broadcasts, iotas and sizes of outer blocks into `block`, where they need no memory.
static void adoptGenerators(Block &block) {
  OpBuilder builder(block.getParentOp()->getContext());
  SmallVector<Operation *> users(llvm::make_pointer_range(block));
  while (!users.empty()) {
    Operation *user = users.pop_back_val();
    for (OpOperand &operand : user->getOpOperands()) {
      Operation *source = operand.get().getDefiningOp();
      if (!isa<TensorOp>(user) || !source || source->getBlock() == &block ||
          !isa<BroadcastOp, ReshapeOp, IotaOp, SizeOp>(source))
        continue;
      if (isPackedOperand(operand))
        continue;
      builder.setInsertionPoint(user);
      users.push_back(builder.clone(*source));
      operand.set(users.back()->getResult(0));
    }
  }
}

static bool isScalarConstant(Value value) {
  return value.getDefiningOp<ConstantOp>() && sizeOf(value) == 1;
}

/// Moves a group's ops into an `ingot.fusion` where the last of them stood.
static void wrap(const Group &group, const llvm::DenseSet<Value> &scratch) {
  llvm::SmallPtrSet<Operation *, 16> members(group.begin(), group.end());
  auto isOutside = [&](Operation *op) { return !members.contains(op); };
  Operation *last = group.back();
  // What is updated in place is the first input, which nothing else reads: if the updates come from
  // the same tensor, they need it as it was.
  OpOperand *target = updatesInPlace(last) ? &last->getOpOperand(0) : nullptr;
  llvm::SetVector<Value> inputs, scalars;
  SmallVector<Value> results;
  llvm::SetVector<Location> locations;
  for (Operation *op : group) {
    for (OpOperand &operand : op->getOpOperands())
      if (&operand != target && isOutside(operand.get().getDefiningOp()))
        (isScalarConstant(operand.get()) ? scalars : inputs).insert(operand.get());
    if (llvm::any_of(op->getUsers(), isOutside) || scratch.contains(op->getResult(0)))
      results.push_back(op->getResult(0));
    if (!isFree(op) || op == last)
      locations.insert(op->getLoc());
  }

  SmallVector<Value> operands(inputs.getArrayRef());
  if (target)
    operands.insert(operands.begin(), target->get());
  OpBuilder builder(last);
  auto fusion = FusionOp::create(builder, builder.getFusedLoc(locations.getArrayRef()),
                                 ValueRange(results).getTypes(), operands);
  for (auto [inner, outer] : llvm::zip_equal(results, fusion.getResults()))
    inner.replaceUsesWithIf(outer, [&](OpOperand &use) { return isOutside(use.getOwner()); });

  Block *body = builder.createBlock(&fusion.getRegion());
  if (target)
    target->set(body->addArgument(target->get().getType(), builder.getUnknownLoc()));
  IRMapping mapping;
  for (Value input : inputs)
    mapping.map(input, body->addArgument(input.getType(), builder.getUnknownLoc()));
  for (Value scalar : scalars)
    builder.clone(*scalar.getDefiningOp(), mapping);
  for (Operation *op : group) {
    op->moveBefore(body, body->end());
    for (OpOperand &operand : op->getOpOperands())
      operand.set(mapping.lookupOrDefault(operand.get()));
  }
  YieldOp::create(builder, last->getLoc(), results);
}

namespace {
struct Fuse : impl::FuseBase<Fuse> {
  using Base::Base;

  void runOnOperation() override {
    if (remarks)
      explainConstantWork(getOperation());
    // Inner blocks first, so that the outer ones see which of their values are still used.
    SmallVector<Block *> blocks;
    getOperation().walk([&](Block *block) {
      if (!isa<ModuleOp, FusionOp>(block->getParentOp()))
        blocks.push_back(block);
    });
    for (Block *block : blocks)
      fuseIn(*block);
    getOperation().walk([](ConstantOp op) {
      if (op.use_empty())
        op.erase();
    });
  }

  void fuseIn(Block &block) {
    if (enabled && attention)
      inlineAttentionMasks(block);
    adoptGenerators(block);
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (isa<TensorOp>(op) && op.use_empty())
        op.erase();
    SmallVector<Epilogue> epilogues = findEpilogues(block);
    if (remarks)
      for (const Epilogue &epilogue : llvm::reverse(epilogues))
        explain(epilogue, enabled);
    if (!enabled)
      epilogues.clear();
    std::vector<Group> groups =
        groupOps(block, epilogues, enabled,
                 attention ? findAttentionOps(block) : llvm::DenseSet<Operation *>());
    if (enabled && attention)
      mergeAttention(groups, remarks);
    llvm::DenseSet<Value> scratch;
    if (enabled && getOperation()->hasAttr(kTargetAttr))
      scratch = mergeConvolutions(groups, *Target::of(getOperation()));
    for (const Group &group : groups)
      wrap(group, scratch);
  }
};
} // namespace

} // namespace ingot
