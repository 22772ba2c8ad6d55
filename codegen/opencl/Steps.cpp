#include "codegen/opencl/Steps.h"

#include "codegen/Host.h"
#include "codegen/Interface.h"
#include "codegen/Profile.h"
#include "codegen/Runtime.h"
#include "dialect/FunctionNames.h"
#include "dialect/Location.h"
#include "dialect/Sizes.h"
#include "kernels/opencl/Attributes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace ingot::opencl {
namespace {

constexpr Place kFailureWord = {0, sizeof(uint32_t), SpaceFailure, INGOT_UINT32, sizeof(uint32_t)};

/// Null for any other buffer.
FlatSymbolRefAttr variableOf(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  if (!argument)
    return nullptr;
  return cast<func::FuncOp>(argument.getOwner()->getParentOp())
      .getArgAttrOfType<FlatSymbolRefAttr>(argument.getArgNumber(), kVariableAttr);
}

bool hasChecks(func::FuncOp function) {
  return function.walk([](CheckOp) { return WalkResult::interrupt(); }).wasInterrupted();
}

class StepWriter {
public:
  StepWriter(Script &script, Constants &constants, const InstanceLayout &storage, Families families,
             int64_t rows)
      : script(script), constants(constants), storage(storage), rows(rows) {
    if (families.gpu)
      sources.emplace_back(&script.gpu, SymbolTable(families.gpu));
    if (families.cpu)
      sources.emplace_back(&script.cpu, SymbolTable(families.cpu));
  }

  LogicalResult write(ModuleOp host) {
    sizeTable = sizesOf(host);
    script.sizeCount = std::max(script.sizeCount, sizeTable.size());
    auto functions = llvm::filter_to_vector(host.getOps<func::FuncOp>(),
                                            [](func::FuncOp each) { return each.isPublic(); });
    for (func::FuncOp function : llvm::make_filter_range(functions, hasChecks))
      function.walk([&](LaunchOp launch) {
        if (llvm::any_of(launch.getOutputs(), variableOf))
          guardedKernels.insert(launch.getKernel());
      });
    for (func::FuncOp function : functions)
      write(function);
    return failure(hasFailed);
  }

private:
  void write(func::FuncOp function) {
    routine = {.rows = static_cast<uint64_t>(rows), .hasChecks = hasChecks(function)};
    readArguments.clear();
    script.traffic.push_back({publicNameOf(function).str(), rows});
    routine.openingStep = script.steps.size();
    for (auto [index, name] : llvm::enumerate(givenSizesOf(function)))
      add(StepGiveSize, {}, indexOfSize(name, sizeTable), index);
    add(StepEnd);
    routine.firstStep = script.steps.size();
    for (StringRef variable : unsetVariables(function, kReadsAttr))
      add(StepNeedVariable, {}, message(unsetVariableMessage(variable)),
          storage.slot(variable).flag);
    write(function.front());
    report({.kind = DeviceStep::Wait}, function);
    add(StepEnd);
    routine.finalStep = script.steps.size();
    for (StringRef variable : unsetVariables(function, kWritesAttr))
      add(StepMarkVariable, {}, 0, storage.slot(variable).flag);
    add(StepEnd);

    std::vector<Formula> usedBytes;
    for (BlockArgument argument : function.getArguments()) {
      if (variableOf(argument))
        continue;
      auto tensor = function.getArgAttrOfType<TypeAttr>(argument.getArgNumber(), kTypeAttr);
      usedBytes.push_back(bytesIn(tensor ? tensor.getValue() : argument.getType()));
    }
    script.routines[publicNameOf(function).str()].push_back(
        {routine, std::move(usedBytes), readArguments});
  }

  Formula formulaOf(const Dim &size) { return constants.formulas.add(size, sizeTable); }
  Formula bytesIn(Type tensor) { return formulaOf(sizeOf(tensor) * bytesOf(dtypeOf(tensor))); }

  /// The formula that the host has in place of the operand of a predicate or a definition.
  std::optional<Formula> findFormula(Operation *op) {
    Attribute formula = op->getAttr(kFormulaAttr);
    return formula ? std::optional(formulaOf(fromSizeAttr(formula))) : std::nullopt;
  }

  void write(DefineSizeOp definition) {
    size_t entry = indexOfSize(definition.getSize(), sizeTable);
    if (std::optional<Formula> formula = findFormula(definition)) {
      add(StepSetSize, {}, entry, *formula);
    } else if (!definition->hasAttr(kTripsAttr)) {
      add(StepDefineSize, placeOf(definition.getValue()), entry);
      report({.kind = DeviceStep::Wait}, definition);
    }
  }

  void write(RequireOp requirement) {
    add(isOnArguments(requirement) ? StepRequireArgument : StepRequire, {},
        message(messageOf(requirement)), formulaOf(requirement.getSlack()));
  }

  /// Gives the last step the timer that `op` has, if any.
  void time(Operation *op) {
    if (std::optional<StepTimer> timer = findTimer(op)) {
      script.steps.back().timer = timer->row + 1;
      script.steps.back().work = formulaOf(timer->work);
    }
  }

  /// Those that start with no value.
  SmallVector<StringRef> unsetVariables(func::FuncOp function, StringRef access) const {
    SmallVector<StringRef> names;
    for (BlockArgument argument : function.getArguments())
      if (auto variable = variableOf(argument);
          variable && function.getArgAttr(argument.getArgNumber(), access) &&
          storage.slot(variable.getValue()).startsUnset)
        names.push_back(variable.getValue());
    return names;
  }

  /// Returns the step's number.
  size_t add(StepKind kind, ArrayRef<Place> places = {}, uint32_t subject = 0,
             uint64_t number = 0) {
    script.steps.push_back({number, kind, subject, static_cast<uint32_t>(script.places.size()),
                            static_cast<uint32_t>(places.size())});
    llvm::append_range(script.places, places);
    return script.steps.size() - 1;
  }

  /// Lists what the device does for `op`.
  void report(DeviceStep step, Operation *op) {
    llvm::SetVector<StringRef> nodes;
    for (const NodeOrigin &node : originsOf(op->getLoc()))
      nodes.insert(node.name);
    step.nodes = {nodes.begin(), nodes.end()};
    for (Operation *outer = op->getParentOp(); outer; outer = outer->getParentOp())
      step.loops += isa<scf::WhileOp>(outer) ? 1 : 0;
    script.traffic.back().steps.push_back(std::move(step));
  }

  uint32_t message(const std::string &text) {
    return script.messages.insert({text, script.messages.size()}).first->second;
  }

  Place placeOf(Value buffer, DType dtype) {
    auto at = [&](Space space, uint64_t offset) {
      return Place{offset, static_cast<uint64_t>(bytesOf(buffer).value()), space,
                   static_cast<uint16_t>(toRuntimeType(dtype)),
                   static_cast<uint16_t>(bytesOf(dtype))};
    };
    if (auto scratch = buffer.getDefiningOp<BufferOp>())
      return at(SpaceArena, scratch.getOffset());
    if (auto weights = buffer.getDefiningOp<WeightsOp>())
      return at(SpaceWeights, constants.offsetOf(weights.getValue()));
    if (FlatSymbolRefAttr variable = variableOf(buffer))
      return at(SpaceVariables, storage.slot(variable.getValue()).offset);
    return at(SpaceArguments, cast<BlockArgument>(buffer).getArgNumber());
  }
  Place placeOf(Value buffer) { return placeOf(buffer, dtypeOf(buffer)); }

  /// The number of a kernel, which `define` adds to each family when it is first wanted.
  uint32_t kernel(const std::string &key, function_ref<void(Source &, SymbolTable &)> define) {
    auto [entry, isNew] = kernels.try_emplace(key, script.kernelCount());
    if (!isNew)
      return entry->second;
    for (auto &[source, symbols] : sources) {
      define(*source, symbols);
      for (VariantSource &variant : source->kernels.back().variants)
        for (StageSource &stage : variant.stages)
          stage.itemsFormula = formulaOf(stage.items);
    }
    return entry->second;
  }

  /// Adds a step that launches a kernel for `op`.
  void launch(Operation *op, uint32_t number, ArrayRef<Place> places, Formula last = 0) {
    add(StepLaunch, places, number, last);
    time(op);
    for (auto &[source, symbols] : sources)
      for (auto [index, place] : llvm::enumerate(places))
        if (place.space == SpaceArguments && source->kernels[number].reads(index))
          readArguments.insert(place.offset);
    for (const StageSource &stage : sources.front().first->kernels[number].variants.front().stages)
      report({DeviceStep::Launch, stage.name, stage.items, stage.operations, stage.chain}, op);
  }

  /// It is first in the arena. Kernels get its entries as arguments, so no device holds it.
  bool isSizeTable(Value buffer) const {
    auto scratch = buffer.getDefiningOp<BufferOp>();
    return !sizeTable.empty() && scratch && scratch.getOffset() == 0;
  }

  void write(LaunchOp op) {
    StringRef symbol = op.getKernel();
    SmallVector<Place> places;
    for (Value buffer : op->getOperands())
      if (!isSizeTable(buffer))
        places.push_back(placeOf(buffer));
    KernelOperands operands{.inputs = places.size() - op.getOutputs().size(),
                            .outputs = op.getOutputs().size(),
                            .hasSizeTable = places.size() != op->getNumOperands(),
                            .isGuarded = guardedKernels.contains(symbol)};
    std::string name = symbol.str() + (rows > 1 ? "_rows" + std::to_string(rows) : "");
    uint32_t number = kernel(name, [&](Source &source, SymbolTable &symbols) {
      hasFailed |= failed(source.add(symbols, symbol, name, operands));
    });
    if (operands.isGuarded) {
      places.push_back(kFailureWord);
      routine.hasChecks = true;
    }
    launch(op, number, places);
  }

  void write(CopyOp copy) {
    Place from = placeOf(copy.getSource(), DType::U8), to = placeOf(copy.getTarget(), DType::U8);
    Dim bytes = copy.countBytes();
    if (bytes == 0)
      return;
    from.usedBytes = formulaOf(bytes);
    if (routine.hasChecks && variableOf(copy.getTarget())) {
      uint32_t number = kernel("copy " + toString(bytes), [&](Source &source, SymbolTable &) {
        source.addGuardedCopy(bytes);
      });
      return launch(copy, number, {from, to, kFailureWord}, from.usedBytes);
    }
    add(StepCopy, {from, to});
    time(copy);
    report({.kind = DeviceStep::Copy, .items = bytes}, copy);
  }

  void write(CheckOp check) {
    uint32_t number = kernel("check", [](Source &source, SymbolTable &) { source.addCheck(); });
    launch(check, number, {placeOf(check.getCondition()), kFailureWord},
           formulaOf(message(messageOf(check)) + 1));
  }

  void write(PrintOp print) {
    SmallVector<Place> places;
    auto types = print->getAttrOfType<ArrayAttr>(kTypeAttr);
    for (auto [index, input] : llvm::enumerate(print.getInputs())) {
      Type type = cast<TypeAttr>(types[index]).getValue();
      places.emplace_back(placeOf(input, dtypeOf(type))).usedBytes = bytesIn(type);
    }
    // A negative limit becomes one that nothing reaches.
    add(StepPrint, places, message(print.getMessage().str()), print.getLimit());
    report({.kind = DeviceStep::Wait}, print);
  }

  void write(PredicateOp test) {
    uint32_t number = predicates[test] = script.predicateCount++;
    if (std::optional<Formula> formula = findFormula(test)) {
      add(StepTestSizes, {}, number, *formula);
    } else {
      add(StepTest, placeOf(test.getCondition()), number);
      report({.kind = DeviceStep::Wait}, test);
    }
  }

  /// Has an earlier jump go to the next step.
  void land(size_t jump) { script.steps[jump].number = script.steps.size(); }

  void write(scf::IfOp branch) {
    size_t jump = add(StepJumpUnless, {}, predicates.lookup(branch.getCondition()));
    write(*branch.thenBlock());
    if (Block *otherwise = branch.elseBlock()) {
      land(std::exchange(jump, add(StepJump)));
      write(*otherwise);
    }
    land(jump);
  }

  /// `trip` numbers the iterations.
  void writeCounted(scf::WhileOp loop, const Dim &trip, const Dim &trips) {
    size_t entry = indexOfSize(trip, sizeTable);
    uint32_t goesOn = script.predicateCount++;
    add(StepSetSize, {}, entry, formulaOf(0));
    size_t start = add(StepTestSizes, {}, goesOn, formulaOf(trips - trip));
    size_t exit = add(StepJumpUnless, {}, goesOn);
    write(*loop.getAfterBody());
    add(StepSetSize, {}, entry, formulaOf(trip + 1));
    add(StepJump, {}, 0, start);
    land(exit);
  }

  void write(scf::WhileOp loop) {
    for (auto definition : loop.getAfterBody()->getOps<DefineSizeOp>())
      if (Attribute trips = definition->getAttr(kTripsAttr))
        return writeCounted(loop, definition.getSize(), fromSizeAttr(trips));
    size_t start = script.steps.size();
    write(*loop.getBeforeBody());
    size_t exit = add(StepJumpUnless, {}, predicates.lookup(loop.getConditionOp().getCondition()));
    write(*loop.getAfterBody());
    add(StepJump, {}, 0, start);
    land(exit);
  }

  void write(Block &block) {
    for (Operation &op : block.without_terminator())
      llvm::TypeSwitch<Operation *>(&op)
          .Case<LaunchOp, CopyOp, CheckOp, DefineSizeOp, RequireOp, PrintOp, PredicateOp, scf::IfOp,
                scf::WhileOp>([&](auto step) { write(step); })
          .Case<BufferOp, WeightsOp>([](auto) {})
          .DefaultUnreachable("memory planning leaves no other op");
  }

  Script &script;
  Constants &constants;
  const InstanceLayout &storage;
  int64_t rows;
  SmallVector<std::pair<Source *, SymbolTable>, 2> sources;
  Shape sizeTable;
  llvm::StringMap<uint32_t> kernels;
  /// Those that write a variable where a check may have failed.
  llvm::StringSet<> guardedKernels;
  llvm::DenseMap<Value, uint32_t> predicates;
  Routine routine{};
  std::set<uint64_t> readArguments;
  bool hasFailed = false;
};

} // namespace

LogicalResult addFunctions(Script &script, Constants &constants, const InstanceLayout &storage,
                           ModuleOp host, Families families, int64_t rows) {
  return StepWriter(script, constants, storage, families, rows).write(host);
}

} // namespace ingot::opencl
