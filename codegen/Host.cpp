#include "codegen/Host.h"

#include "codegen/Interface.h"
#include "codegen/Profile.h"
#include "codegen/Runtime.h"
#include "dialect/Location.h"
#include "dialect/Sizes.h"

#include "llvm/IR/Module.h"

using llvm::Function;
using llvm::Value;
using mlir::func::FuncOp;
namespace scf = mlir::scf;

namespace ingot {
namespace {

/// LLVM's time grows faster than a function's length, so longer runs of steps are split up.
constexpr size_t kMaxStepsInFunction = 256;
/// A call costs about a nanosecond, which matters only to a model that is a few short kernels.
constexpr unsigned kMaxInlinedInstructions = 200;
constexpr size_t kMaxLaunchesToInline = 8;

using Steps = llvm::SmallVector<mlir::Operation *>;

class HostEmitter {
public:
  HostEmitter(const HostContext &context, FuncOp source, Function *function)
      : context(context), source(source), builder(function, context.constants),
        sizeTable(sizesOf(source->getParentOfType<mlir::ModuleOp>())) {
    compileFor(context.target, *function);
    expectBuffers(*function, source.getNumArguments());
    storage = builder.callRuntime("modelStorage", builder.model());
    arena = builder.callRuntime("modelArena", builder.model());
    weights = builder.callRuntime("modelWeights", builder.model());
  }

  void emitFunction() {
    size_t launches = 0;
    source.walk([&](LaunchOp) { ++launches; });
    hasFewLaunches = launches <= kMaxLaunchesToInline;

    for (StringRef variable : variablesWith(kReadsAttr))
      if (context.storage.slot(variable).startsUnset)
        builder.failIf(builder.CreateNot(loadBoolean(flagOf(variable))), INGOT_UNSET_VARIABLE,
                       unsetVariableMessage(variable));
    storeGivenSizes();
    emitBlock(source.front());
    for (StringRef variable : variablesWith(kWritesAttr))
      if (context.storage.slot(variable).startsUnset)
        builder.CreateStore(builder.getInt8(1), flagOf(variable));
    builder.succeed();
  }

private:
  using StringRef = llvm::StringRef;

  //===----------------------------------------------------------------------------------------===//
  // Buffers, and the steps that depend on where they live
  //===----------------------------------------------------------------------------------------===//

  Value *offset(Value *base, int64_t bytes) {
    return builder.CreateInBoundsPtrAdd(base, builder.getInt64(bytes));
  }

  /// Computed afresh at each use, so that no address is live across the kernels in between.
  Value *addressOf(mlir::Value buffer) {
    if (auto scratch = buffer.getDefiningOp<BufferOp>())
      return offset(arena, static_cast<int64_t>(scratch.getOffset()));
    if (auto constant = buffer.getDefiningOp<WeightsOp>())
      return offset(weights, static_cast<int64_t>(context.constants.offsetOf(constant.getValue())));
    unsigned index = mlir::cast<mlir::BlockArgument>(buffer).getArgNumber();
    if (auto variable = source.getArgAttrOfType<mlir::FlatSymbolRefAttr>(index, kVariableAttr))
      return offset(storage, context.storage.slot(variable.getValue()).offset);
    return builder.function->getArg(1 + index);
  }

  void emit(LaunchOp launch) {
    Kernel kernel = context.kernels.lookup(launch.getKernel());
    auto buffers = llvm::map_to_vector(launch->getOperands(),
                                       [&](mlir::Value buffer) { return addressOf(buffer); });
    if (kernel.tasks == 1) {
      buffers.append({builder.getInt64(0), builder.getInt64(1)});
      llvm::CallInst *call = builder.call(kernel.function, buffers);
      if (hasFewLaunches && kernel.function->getInstructionCount() <= kMaxInlinedInstructions)
        call->addFnAttr(llvm::Attribute::AlwaysInline);
      return;
    }
    Value *array = bufferArray(buffers.size());
    for (auto [index, buffer] : llvm::enumerate(buffers))
      builder.CreateStore(buffer, builder.CreateConstGEP1_64(builder.getPtrTy(), array, index));
    llvm::SmallVector<Value *> arguments = {builder.model(), kernel.function, array,
                                            builder.getInt64(kernel.tasks)};
    bool isAlwaysShared = always(kernel.isWorthSharing >= 0);
    if (!isAlwaysShared)
      arguments.push_back(
          builder.getInt64(context.constants.formulas.add(kernel.isWorthSharing, sizeTable)));
    builder.callRuntime(isAlwaysShared ? "modelLaunch" : "modelLaunchSized", arguments);
  }

  /// One array on the stack serves every launch.
  Value *bufferArray(size_t size) {
    if (!buffersOnStack) {
      llvm::BasicBlock &entry = builder.function->getEntryBlock();
      buffersOnStack = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder.getPtrTy());
    }
    mostBuffers = std::max(mostBuffers, size);
    buffersOnStack->setAllocatedType(llvm::ArrayType::get(builder.getPtrTy(), mostBuffers));
    return buffersOnStack;
  }

  void emit(CopyOp copy) {
    Value *bytes = builder.CreateTrunc(evaluate(copy.countBytes()),
                                       builder.getIntPtrTy(context.module.getDataLayout()));
    builder.CreateMemMove(addressOf(copy.getTarget()), llvm::Align(), addressOf(copy.getSource()),
                          llvm::Align(), bytes);
  }

  Value *loadBoolean(Value *address) {
    return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt8Ty(), address));
  }

  void emit(PrintOp print) {
    builder.callRuntime("printStart", context.constants.string(print.getMessage()));
    auto limit = static_cast<int64_t>(print.getLimit());
    auto types = print->getAttrOfType<mlir::ArrayAttr>(kTypeAttr);
    for (auto [index, input] : llvm::enumerate(print.getInputs())) {
      mlir::Type type = mlir::cast<mlir::TypeAttr>(types[index]).getValue();
      Dim count = sizeOf(type), shown = limit < 0 ? count : minimum(limit, count);
      builder.callRuntime("printTensor",
                          {addressOf(input), builder.getInt32(toRuntimeType(dtypeOf(type))),
                           evaluate(count), evaluate(shown)});
    }
    builder.callRuntime("printEnd", {});
  }

  //===----------------------------------------------------------------------------------------===//
  // Sizes
  //===----------------------------------------------------------------------------------------===//

  Value *evaluate(const Dim &size) { return builder.evaluate(size, sizeTable, arena); }

  /// Copies an `i64` to the size table.
  void setSize(const Dim &name, Value *address) {
    Value *value = builder.CreateLoad(builder.getInt64Ty(), address);
    builder.CreateStore(value, builder.CreateConstGEP1_64(builder.getInt64Ty(), arena,
                                                          indexOfSize(name, sizeTable)));
  }

  void storeGivenSizes() {
    Value *given = builder.function->getArg(builder.function->arg_size() - 1);
    Shape names = givenSizesOf(source);
    for (auto [index, name] : llvm::enumerate(names))
      setSize(name, builder.CreateConstGEP1_64(builder.getInt64Ty(), given, index));
  }

  void emit(DefineSizeOp definition) {
    setSize(definition.getSize(), addressOf(definition.getValue()));
  }

  void emit(RequireOp requirement) {
    builder.failIf(builder.CreateIsNeg(evaluate(requirement.getSlack())),
                   isOnArguments(requirement) ? INGOT_INVALID_ARGUMENT : INGOT_CHECK_FAILED,
                   messageOf(requirement));
  }

  //===----------------------------------------------------------------------------------------===//
  // State
  //===----------------------------------------------------------------------------------------===//

  llvm::SmallVector<StringRef> variablesWith(StringRef access) {
    llvm::SmallVector<StringRef> names;
    for (unsigned index : llvm::seq(source.getNumArguments()))
      if (auto variable = source.getArgAttrOfType<mlir::FlatSymbolRefAttr>(index, kVariableAttr))
        if (source.getArgAttr(index, access))
          names.push_back(variable.getValue());
    return names;
  }

  Value *flagOf(StringRef variable) { return offset(storage, context.storage.slot(variable).flag); }

  template <typename Op>
  void emitTimed(Op step) {
    std::optional<StepTimer> timer = findTimer(step);
    if (!timer)
      return emit(step);
    Value *start = builder.callRuntime("clockNanoseconds", {});
    emit(step);
    Value *elapsed = builder.CreateSub(builder.callRuntime("clockNanoseconds", {}), start);
    Value *timers = offset(storage, context.storage.slot(kProfileVariable).offset);
    builder.callRuntime("timerAdd",
                        {timers, builder.getInt64(timer->row), elapsed, evaluate(timer->work)});
  }

  //===----------------------------------------------------------------------------------------===//
  // Control flow
  //===----------------------------------------------------------------------------------------===//

  void emit(scf::IfOp branch) {
    llvm::BasicBlock *ifTrue = builder.addBlock("then"), *ifFalse = builder.addBlock("else"),
                     *after = builder.addBlock("after");
    builder.CreateCondBr(predicates.lookup(branch.getCondition()), ifTrue, ifFalse);
    for (auto [start, region] : llvm::zip(std::array{ifTrue, ifFalse}, branch->getRegions())) {
      builder.SetInsertPoint(start);
      if (!region.empty())
        emitBlock(region.front());
      builder.CreateBr(after);
    }
    builder.SetInsertPoint(after);
  }

  void emit(scf::WhileOp loop) {
    builder.emitWhile(
        [&] {
          emitBlock(*loop.getBeforeBody());
          return predicates.lookup(loop.getConditionOp().getCondition());
        },
        [&] { emitBlock(*loop.getAfterBody()); });
  }

  void emitStep(mlir::Operation *step) {
    llvm::TypeSwitch<mlir::Operation *>(step)
        .Case<LaunchOp, CopyOp>([&](auto op) { emitTimed(op); })
        .Case<DefineSizeOp, RequireOp, PrintOp, scf::IfOp, scf::WhileOp>([&](auto op) { emit(op); })
        .Case([&](PredicateOp op) { predicates[op] = loadBoolean(addressOf(op.getCondition())); })
        .Case([&](CheckOp check) {
          builder.failIf(builder.CreateNot(loadBoolean(addressOf(check.getCondition()))),
                         INGOT_CHECK_FAILED, messageOf(check));
        })
        .Default([](mlir::Operation *op) {
          llvm::report_fatal_error("memory planning left " + op->getName().getStringRef());
        });
  }

  /// Emits steps that no predicate passes into or out of.
  void emitStraight(llvm::ArrayRef<mlir::Operation *> steps) {
    for (; steps.size() > kMaxStepsInFunction; steps = steps.drop_front(kMaxStepsInFunction)) {
      Function *part = StatusBuilder::declare(context.module, builder.function->getName() + ".part",
                                              builder.function->getFunctionType()->params());
      HostEmitter emitter(context, source, part);
      emitter.emitStraight(steps.take_front(kMaxStepsInFunction));
      emitter.builder.succeed();
      builder.callOrFail(
          part, llvm::to_vector_of<Value *>(llvm::make_pointer_range(builder.function->args())));
    }
    for (mlir::Operation *step : steps)
      emitStep(step);
  }

  void emitBlock(mlir::Block &block) {
    Steps straight;
    for (mlir::Operation &op : block.without_terminator()) {
      if (mlir::isa<LaunchOp, CopyOp, CheckOp, DefineSizeOp, RequireOp, PrintOp>(op)) {
        straight.push_back(&op);
      } else if (!mlir::isa<BufferOp, WeightsOp>(op)) {
        emitStraight(std::exchange(straight, {}));
        emitStep(&op);
      }
    }
    emitStraight(straight);
  }

  const HostContext &context;
  FuncOp source;
  StatusBuilder builder;
  Shape sizeTable;
  Value *storage, *arena, *weights;
  llvm::AllocaInst *buffersOnStack = nullptr;
  size_t mostBuffers = 0;
  bool hasFewLaunches = false;
  llvm::DenseMap<mlir::Value, Value *> predicates;
};

} // namespace

Function *emitHostFunction(const HostContext &context, FuncOp source, const llvm::Twine &name) {
  size_t feedsAndFetches = llvm::count_if(llvm::seq(source.getNumArguments()), [&](unsigned index) {
    return !source.getArgAttr(index, kVariableAttr);
  });
  llvm::SmallVector<llvm::Type *> pointers(
      1 + feedsAndFetches + (givenSizesOf(source).empty() ? 0 : 1),
      llvm::PointerType::getUnqual(context.module.getContext()));
  Function *function = StatusBuilder::declare(context.module, name, pointers);
  HostEmitter(context, source, function).emitFunction();
  return function;
}

static std::string withNode(mlir::Location location, llvm::StringRef message) {
  llvm::SmallVector<NodeOrigin> nodes = originsOf(location);
  return (nodes.empty() ? "" : nodes.front().describe() + " ") + message.str();
}

std::string messageOf(CheckOp check) { return withNode(check.getLoc(), check.getMessage()); }

std::string messageOf(RequireOp requirement) {
  return withNode(requirement.getLoc(), requirement.getMessage());
}

bool isOnArguments(RequireOp requirement) {
  Shape given = givenSizesOf(requirement->getParentOfType<FuncOp>());
  return llvm::all_of(namesIn(requirement.getSlack()),
                      [&](const Dim &name) { return llvm::is_contained(given, name); });
}

} // namespace ingot
