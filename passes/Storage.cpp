#include "passes/Storage.h"

#include "dialect/Access.h"
#include "dialect/Tensor.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace ingot {

BlockArgument oldValueOf(func::FuncOp function, unsigned result) {
  if (Attribute variable = function.getResultAttr(result, kVariableAttr))
    for (BlockArgument argument : function.getArguments())
      if (function.getArgAttr(argument.getArgNumber(), kVariableAttr) == variable)
        return argument;
  return {};
}

StoragePlan::StoragePlan(func::FuncOp function, SymbolTable &symbols)
    : function(function), symbols(symbols) {
  insertCopies();
  measureLifetimes();
  tieResults();
  coalesce();
}

Value StoragePlan::tensorOf(Value value) {
  value = withoutReshapes(value);
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = argument ? dyn_cast<scf::WhileOp>(argument.getOwner()->getParentOp()) : nullptr;
  return loop ? loop.getBeforeArguments()[argument.getArgNumber()] : value;
}

func::FuncOp StoragePlan::kernelOf(func::CallOp call) const {
  return symbols.lookup<func::FuncOp>(call.getCalleeAttr().getAttr());
}

static bool updatesFirstInput(func::FuncOp kernel) {
  return updatesInPlace(kernel.front().getTerminator()->getOperand(0).getDefiningOp());
}

static void copyOperand(OpOperand &operand) {
  Builder builder(operand.getOwner());
  operand.set(identity(builder.wrap(operand.get())).value());
}

/// Moves the kernel that makes a new value behind the last use of the old one, if nothing minds.
static void postpone(Value replacement, Value old, Block &block) {
  auto call = withoutReshapes(replacement).getDefiningOp<func::CallOp>();
  if (!call || call->getBlock() != &block)
    return;
  Operation *last = call;
  SmallVector<Operation *> users(old.getUsers());
  while (!users.empty()) {
    Operation *user = users.pop_back_val(), *top = block.findAncestorOpInBlock(*user);
    if (isa<ReshapeOp>(user))
      llvm::append_range(users, user->getUsers());
    else if (top && last->isBeforeInBlock(top))
      last = top;
  }
  if (last != call &&
      llvm::all_of(call->getUsers(),
                   [&](Operation *user) {
                     return last->isBeforeInBlock(block.findAncestorOpInBlock(*user));
                   }) &&
      last != block.getTerminator())
    call->moveAfter(last);
}

void StoragePlan::insertCopies() {
  // `olds[i]` is in the place that operand `i` goes to. One that is wanted in another place is
  // saved first, as in a swap.
  auto replaceAll = [](Operation *terminator, ArrayRef<Value> olds) {
    llvm::DenseSet<Value> replaced;
    for (auto [operand, old] : llvm::zip_equal(terminator->getOperands(), olds)) {
      if (old) {
        postpone(operand, old, *terminator->getBlock());
        replaced.insert(tensorOf(old));
      }
    }
    for (auto [operand, old] : llvm::zip_equal(terminator->getOpOperands(), olds))
      if (Value tensor = tensorOf(operand.get());
          replaced.contains(tensor) && (!old || tensor != tensorOf(old)))
        copyOperand(operand);
    llvm::for_each(terminator->getOpOperands(), copyOperand);
  };

  replaceAll(
      function.front().getTerminator(),
      llvm::map_to_vector(llvm::seq(function.getNumResults()),
                          [&](unsigned result) -> Value { return oldValueOf(function, result); }));
  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) { ops.push_back(op); });
  for (Operation *op : ops) {
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      llvm::for_each(loop->getOpOperands(), copyOperand);
      replaceAll(loop.getYieldOp(), llvm::to_vector_of<Value>(loop.getAfterArguments()));
    } else if (isa<scf::YieldOp>(op) && isa<scf::IfOp>(op->getParentOp())) {
      llvm::for_each(op->getOpOperands(), copyOperand);
    }
  }
  for (Operation *op : ops)
    if (auto call = dyn_cast<func::CallOp>(op); call && updatesFirstInput(kernelOf(call)))
      copyOperand(call->getOpOperand(0));
}

void StoragePlan::measureLifetimes() {
  // Times are even, so that a result that nobody uses can still last for a moment.
  int64_t now = 0;
  llvm::MapVector<Value, Lifetime> lifetimes;
  llvm::DenseMap<Operation *, SmallVector<Value>> neededThroughout;
  auto define = [&](ValueRange values) {
    for (Value value : values)
      if (isa<RankedTensorType>(value.getType()) && tensorOf(value) == value)
        lifetimes[value] = {now, now + 1};
  };
  auto use = [&](Value value, Operation *user) {
    value = tensorOf(value);
    if (!lifetimes.contains(value))
      return;
    lifetimes[value].last = now;
    // What a loop takes from outside, it needs again in the next round.
    Operation *owner = value.getParentRegion()->getParentOp();
    for (Operation *outer = user->getParentOp(); outer != owner; outer = outer->getParentOp())
      if (isa<scf::WhileOp>(outer))
        neededThroughout[outer].push_back(value);
  };

  function.walk([&](Operation *op, const WalkStage &stage) {
    now += 2;
    if (stage.isBeforeAllRegions()) {
      if (!isa<ReshapeOp>(op))
        for (Value operand : op->getOperands())
          use(operand, op);
      if (op->getNumRegions() > 0)
        define(op->getRegion(0).getArguments());
    }
    if (stage.isAfterAllRegions()) {
      for (Value value : neededThroughout.lookup(op))
        lifetimes[value].last = now + 1;
      define(op->getResults());
    }
  });

  for (auto [value, lifetime] : lifetimes) {
    Storage &storage = storages.emplace_back();
    storage.liveRanges[lifetime.first] = {value, lifetime.last};
    if (value.getDefiningOp<ConstantOp>() ||
        (isa<BlockArgument>(value) && value.getParentBlock() == &function.front()))
      storage.kind = Storage::Kind::ReadOnly;
    homes[value] = &storage;
  }
}

Storage *StoragePlan::storageOf(Value value) {
  Storage *&home = homes[tensorOf(value)];
  while (home->successor)
    home = home->successor;
  return home;
}

SmallVector<Storage *> StoragePlan::arenaStorages() {
  return llvm::filter_to_vector(llvm::make_pointer_range(storages), [](Storage *storage) {
    return !storage->successor && storage->kind == Storage::Kind::Arena;
  });
}

void StoragePlan::merge(Value a, Value b) {
  Storage *small = storageOf(a), *large = storageOf(b);
  if (small == large)
    return;
  if (small->liveRanges.size() > large->liveRanges.size())
    std::swap(small, large);
  large->kind = std::max(small->kind, large->kind);
  large->liveRanges.merge(small->liveRanges);
  small->successor = large;
}

void StoragePlan::tieResults() {
  for (OpOperand &result : function.front().getTerminator()->getOpOperands()) {
    storageOf(result.get())->kind = Storage::Kind::Argument;
    if (Value old = oldValueOf(function, result.getOperandNumber()))
      merge(result.get(), old);
  }
  function.walk([&](Operation *op) {
    auto mergeAll = [&](ValueRange values) {
      for (auto [value, result] : llvm::zip_equal(values, op->getResults()))
        merge(value, result);
    };
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      mergeAll(loop.getInits());
      mergeAll(loop.getBeforeArguments());
      mergeAll(loop.getYieldOp().getOperands());
    } else if (auto branch = dyn_cast<scf::IfOp>(op); branch && op->getNumResults() > 0) {
      mergeAll(branch.thenYield().getOperands());
      mergeAll(branch.elseYield().getOperands());
    } else if (auto call = dyn_cast<func::CallOp>(op); call && updatesFirstInput(kernelOf(call))) {
      merge(call.getOperand(0), call.getResult(0));
    }
  });
}

/// Whether a kernel reads each element of an input only to compute the results at its position.
static bool isReadInStep(BlockArgument input) {
  llvm::SetVector<Operation *> users(input.user_begin(), input.user_end());
  for (size_t next = 0; next < users.size(); ++next) {
    if (!keepsPositions(users[next]) && !isa<func::ReturnOp>(users[next]))
      return false;
    users.insert_range(users[next]->getUsers());
  }
  return true;
}

/// Whether the op that last uses `old` can write `replacement` over it.
bool StoragePlan::canReplace(Value old, Value replacement) const {
  auto call = replacement.getDefiningOp<func::CallOp>();
  if (!call)
    return true;
  func::FuncOp kernel = kernelOf(call);
  return llvm::all_of(call->getOpOperands(), [&](OpOperand &operand) {
    return tensorOf(operand.get()) != old ||
           isReadInStep(kernel.getArgument(operand.getOperandNumber()));
  });
}

bool StoragePlan::fits(const Storage &storage, int64_t first,
                       const Storage::LiveRange &range) const {
  auto follows = [&](const Storage::LiveRange &early, int64_t start, Value late) {
    return early.last < start || (early.last == start && canReplace(early.value, late));
  };
  auto next = storage.liveRanges.lower_bound(first);
  return (next == storage.liveRanges.end() || follows(range, next->first, next->second.value)) &&
         (next == storage.liveRanges.begin() ||
          follows(std::prev(next)->second, first, range.value));
}

void StoragePlan::tryMerge(Value a, Value b) {
  Storage *small = storageOf(a), *large = storageOf(b);
  if (small->liveRanges.size() > large->liveRanges.size())
    std::swap(small, large);
  if (small->kind == Storage::Kind::ReadOnly || large->kind == Storage::Kind::ReadOnly ||
      (small->kind == Storage::Kind::Argument && large->kind == Storage::Kind::Argument) ||
      !llvm::all_of(small->liveRanges,
                    [&](const auto &entry) { return fits(*large, entry.first, entry.second); }))
    return;
  merge(a, b);
}

void StoragePlan::coalesce() {
  // Copies in loops cost the most.
  for (bool inLoops : {true, false})
    function.walk([&](IdentityOp copy) {
      if (inLoops == static_cast<bool>(copy->getParentOfType<scf::WhileOp>()))
        tryMerge(copy.getInput(), copy.getResult());
    });

  // Writing over an input that is in the cache saves a trip to memory, and room in the arena.
  auto inArena = [&](Value value) { return storageOf(value)->kind == Storage::Kind::Arena; };
  function.walk([&](func::CallOp call) {
    for (Value result : call.getResults())
      for (Value input : call.getOperands())
        // A result that nothing uses is scratch, which is not written in step.
        if (inArena(input) && inArena(result) && !result.use_empty() &&
            bufferType(input.getType()) == bufferType(result.getType()) &&
            sizeOf(input) == sizeOf(result) &&
            storageOf(input)->lifetime().last == storageOf(result)->lifetime().first)
          tryMerge(input, result);
  });
}

} // namespace ingot
