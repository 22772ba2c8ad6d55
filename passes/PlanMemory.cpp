#include "dialect/Access.h"
#include "dialect/CacheLine.h"
#include "dialect/Sizes.h"
#include "passes/Arena.h"
#include "passes/Passes.h"
#include "passes/Storage.h"
#include "passes/state/Guard.h"

#include "mlir/IR/Builders.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_PLANMEMORY
#include "passes/Passes.h.inc"

static Type sizeTableType(ModuleOp module) {
  return tensorType(module.getContext(), DType::I64, {sizesOf(module).size()});
}

static bool takesSizeTable(func::FuncOp kernel) {
  return !llvm::all_of(llvm::make_pointer_range(kernel.front()), hasFixedSizes);
}

static void addSizeTable(func::FuncOp kernel) {
  mlir::Builder builder(kernel);
  auto mark = builder.getDictionaryAttr(NamedAttribute(kIsSizeTableAttr, builder.getUnitAttr()));
  std::ignore = kernel.insertArgument(kernel.getNumArguments(),
                                      sizeTableType(kernel->getParentOfType<ModuleOp>()), mark,
                                      builder.getUnknownLoc());
}

/// A call with sizes that the graph cannot take then fails before it has changed anything.
static void requireFirst(func::FuncOp function) {
  Shape defined = namesDefinedIn(function);
  auto requirements = llvm::to_vector(function.front().getOps<RequireOp>());
  for (RequireOp requirement : llvm::reverse(requirements))
    if (!usesAnyOf(requirement, defined) && requirement != &function.front().front())
      requirement->moveBefore(&function.front().front());
}

namespace {
/// Rewrites one function from tensors to the buffers that a plan gives them.
class Bufferizer {
public:
  Bufferizer(func::FuncOp function, SymbolTable &symbols)
      : function(function), symbols(symbols), plan(function, symbols),
        builder(function.getContext()),
        tableType(sizeTableType(function->getParentOfType<ModuleOp>())) {}

  /// Returns the bytes of arena that the function needs.
  FailureOr<int64_t> run() {
    SmallVector<Storage *> storages = plan.arenaStorages();
    auto allocations = llvm::map_to_vector(storages, [](Storage *storage) {
      return Allocation{bytesOf(storage->anyLiveRange()).highest(), storage->lifetime().first,
                        storage->lifetime().last};
    });
    int64_t tableBytes = llvm::alignTo(sizeOf(tableType).value() * sizeof(int64_t), kCacheLine);
    int64_t arena = tableBytes + packArena(allocations);
    if (!areDisjoint(allocations))
      return function.emitOpError("was given a memory plan in which live buffers overlap");
    for (auto [storage, allocation] : llvm::zip_equal(storages, allocations))
      offsets[storage] = tableBytes + allocation.offset;

    Block &old = function.front();
    entry = builder.createBlock(&function.getBody(), function.getBody().end());
    SmallVector<DictionaryAttr> attributes = addArguments();
    if (tableBytes > 0)
      sizeTable = BufferOp::create(builder, builder.getUnknownLoc(), bufferType(tableType), 0);
    if (failed(rewriteBlock(old)))
      return failure();
    func::ReturnOp::create(builder, function.getLoc());
    old.erase();
    function.removeResAttrsAttr();
    function.setFunctionType(builder.getFunctionType(entry->getArgumentTypes(), {}));
    function.setAllArgAttrs(attributes);
    return arena;
  }

private:
  /// The feeds, the fetches, and then the variables.
  SmallVector<DictionaryAttr> addArguments() {
    llvm::MapVector<Storage *, NamedAttrList> arguments;
    auto add = [&](Value value, DictionaryAttr given, StringRef use) {
      NamedAttrList &attributes = arguments[plan.storageOf(value)];
      for (NamedAttribute attribute : given ? given.getValue() : ArrayRef<NamedAttribute>())
        attributes.set(attribute.getName(), attribute.getValue());
      attributes.set(kTypeAttr, TypeAttr::get(value.getType()));
      attributes.set(use, builder.getUnitAttr());
    };
    for (bool variables : {false, true}) {
      for (auto [index, argument] : llvm::enumerate(function.getArguments()))
        if (variables == static_cast<bool>(function.getArgAttr(index, kVariableAttr)))
          add(argument, function.getArgAttrDict(index), kReadsAttr);
      for (auto [index, result] : llvm::enumerate(function.front().getTerminator()->getOperands()))
        if (variables == static_cast<bool>(function.getResultAttr(index, kVariableAttr)))
          add(result, function.getResultAttrDict(index), kWritesAttr);
    }
    SmallVector<DictionaryAttr> attributes;
    for (auto &[storage, list] : arguments) {
      buffers[storage] =
          entry->addArgument(bufferType(storage->anyLiveRange().getType()), function.getLoc());
      attributes.push_back(list.getDictionary(function.getContext()));
    }
    return attributes;
  }

  /// Buffers and weights are declared in the function's own block, just before their first use.
  Value bufferOf(Value tensor) {
    Storage *storage = plan.storageOf(tensor);
    Value &buffer = buffers[storage];
    if (buffer)
      return buffer;
    OpBuilder::InsertionGuard guard(builder);
    if (builder.getBlock() != entry)
      builder.setInsertionPoint(&entry->back());
    Value range = storage->anyLiveRange();
    MemRefType type = bufferType(range.getType());
    if (auto constant = range.getDefiningOp<ConstantOp>())
      return buffer = WeightsOp::create(builder, constant.getLoc(), type, constant.getValue());
    return buffer = BufferOp::create(builder, builder.getUnknownLoc(), type, offsets[storage]);
  }

  SmallVector<Value> buffersOf(ValueRange tensors) {
    return llvm::map_to_vector(tensors, [&](Value tensor) { return bufferOf(tensor); });
  }

  LogicalResult rewriteBlock(Block &block) {
    return success(llvm::all_of(block.without_terminator(),
                                [&](Operation &op) { return succeeded(rewrite(&op)); }));
  }

  /// Fills the regions of `copy`, a branch or a loop with no values, from those of `op`.
  LogicalResult rewriteRegions(Operation *op, Operation *copy) {
    OpBuilder::InsertionGuard guard(builder);
    for (auto [source, target] : llvm::zip_equal(op->getRegions(), copy->getRegions())) {
      if (source.empty())
        continue;
      builder.createBlock(&target);
      if (failed(rewriteBlock(source.front())))
        return failure();
      if (auto condition = dyn_cast<scf::ConditionOp>(source.front().back()))
        scf::ConditionOp::create(builder, op->getLoc(), predicates[condition.getCondition()],
                                 ValueRange());
      else
        scf::YieldOp::create(builder, op->getLoc());
    }
    return success();
  }

  LogicalResult rewrite(Operation *op) {
    Location location = op->getLoc();
    if (auto branch = dyn_cast<scf::IfOp>(op))
      return rewriteRegions(op, scf::IfOp::create(builder, location, TypeRange(),
                                                  predicates[branch.getCondition()], false, false));
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return rewriteRegions(op, scf::WhileOp::create(builder, location, TypeRange(), ValueRange()));

    if (auto call = dyn_cast<func::CallOp>(op)) {
      SmallVector<Value> inputs = buffersOf(call.getOperands()),
                         outputs = buffersOf(call.getResults());
      if (takesSizeTable(symbols.lookup<func::FuncOp>(call.getCallee())))
        inputs.push_back(sizeTable);
      LaunchOp::create(builder, location, call.getCalleeAttr(), inputs, outputs);
    } else if (auto copy = dyn_cast<IdentityOp>(op)) {
      if (plan.storageOf(copy.getInput()) != plan.storageOf(copy.getResult()) &&
          sizeOf(copy) != 0) {
        Value source = bufferOf(copy.getInput());
        CopyOp::create(builder, location, source, bufferOf(copy.getResult()),
                       hasFixedShape(copy) ? Attribute()
                                           : toSizeAttr(op->getContext(), sizeOf(copy)));
      }
    } else if (isa<CheckOp, RequireOp, DefineSizeOp, PrintOp, PredicateOp>(op)) {
      SmallVector<Value> operands = buffersOf(op->getOperands());
      Operation *clone = builder.clone(*op);
      clone->setOperands(operands);
      if (isa<PrintOp>(op))
        clone->setAttr(kTypeAttr, builder.getTypeArrayAttr(llvm::to_vector(op->getOperandTypes())));
      if (isa<PredicateOp>(op))
        predicates[op->getResult(0)] = clone->getResult(0);
    } else if (!isa<ConstantOp, ReshapeOp>(op)) {
      return op->emitOpError("must be in a kernel before memory is planned");
    }
    return success();
  }

  func::FuncOp function;
  SymbolTable &symbols;
  StoragePlan plan;
  OpBuilder builder;
  Type tableType;
  Value sizeTable;
  Block *entry = nullptr;
  llvm::DenseMap<Storage *, int64_t> offsets;
  llvm::DenseMap<Storage *, Value> buffers;
  llvm::DenseMap<Value, Value> predicates;
};

struct PlanMemory : impl::PlanMemoryBase<PlanMemory> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    int64_t arena = 0;
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function->hasAttr(kKernelAttr))
        continue;
      requireFirst(function);
      FailureOr<int64_t> needed = Bufferizer(function, symbols).run();
      if (failed(needed))
        return signalPassFailure();
      arena = std::max(arena, *needed);
    }
    for (auto kernel : getOperation().getOps<func::FuncOp>())
      if (kernel->hasAttr(kKernelAttr) && takesSizeTable(kernel))
        addSizeTable(kernel);
    guardState(getOperation());
    getOperation()->setAttr(kArenaAttr, mlir::Builder(&getContext()).getI64IntegerAttr(arena));
  }
};
} // namespace

} // namespace ingot
