#include "dialect/Interpreter.h"

#include "dialect/Evaluator.h"
#include "dialect/Location.h"
#include "dialect/Sizes.h"

#include "llvm/Support/Format.h"

using namespace mlir;
using llvm::Expected;

namespace ingot {

using Arrays = SmallVector<Array>;

static llvm::Error failureAt(Operation *op, const Twine &message) {
  SmallVector<NodeOrigin> origins = originsOf(op->getLoc());
  return llvm::createStringError((origins.empty() ? "" : origins.front().describe() + " ") +
                                 message);
}

static void printElements(raw_ostream &log, const Array &array, int64_t limit) {
  int64_t count = limit < 0 ? array.size() : std::min(limit, array.size());
  log << '[';
  for (int64_t index : llvm::seq(count)) {
    log << (index == 0 ? "" : " ");
    if (isFloat(array.dtype()))
      log << llvm::format("%g", array.doubleAt(index));
    else if (isUnsigned(array.dtype()))
      log << static_cast<uint64_t>(array.intAt(index));
    else
      log << array.intAt(index);
  }
  log << (count < array.size() ? "...]" : "]");
}

namespace {
class Interpreter {
public:
  Interpreter(func::FuncOp function, SizeValues sizes, raw_ostream &log)
      : log(log), sizes(std::move(sizes)) {
    function.walk([&](Block *block) {
      for (Value argument : block->getArguments())
        planRelease(argument, &block->front());
      for (Operation &op : *block)
        for (Value result : op.getResults())
          planRelease(result, &op);
    });
  }

  /// The operands of the terminator.
  Expected<Arrays> run(Region &region, ArrayRef<Array> arguments) {
    Block &block = region.front();
    bind(block.getArguments(), arguments);
    for (Operation &op : block.without_terminator()) {
      Expected<Arrays> results = run(&op, lookUp(op.getOperands()));
      if (!results)
        return results;
      bind(op.getResults(), *results);
      releaseAfter(&op);
    }
    Arrays results = lookUp(block.getTerminator()->getOperands());
    releaseAfter(block.getTerminator());
    return results;
  }

private:
  Expected<Arrays> run(Operation *op, Arrays operands) {
    if (canEvaluate(op))
      return Arrays{evaluate(op, operands)};
    if (isa<TensorOp>(op) && !hasFixedSizes(op))
      return run(FixedOp(op, sizes).get(), std::move(operands));
    if (auto definition = dyn_cast<DefineSizeOp>(op)) {
      sizes[definition.getSize().name()] = operands[0].intAt(0);
      return Arrays();
    }
    if (auto requirement = dyn_cast<RequireOp>(op)) {
      if (requirement.getSlack().evaluate(sizes) < 0)
        return failureAt(op, requirement.getMessage());
      return Arrays();
    }
    if (isa<PredicateOp>(op))
      return operands;
    if (auto custom = dyn_cast<CustomGradientOp>(op))
      return Arrays(ArrayRef(operands).take_front(custom.getNumResults()));
    if (auto fusion = dyn_cast<FusionOp>(op))
      return run(fusion.getRegion(), operands);
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return iterate(loop, std::move(operands));
    if (isa<scf::IfOp>(op)) {
      Region &branch = op->getRegion(operands[0].intAt(0) != 0 ? 0 : 1);
      return branch.empty() ? Arrays() : run(branch, {});
    }
    if (auto check = dyn_cast<CheckOp>(op)) {
      if (operands[0].intAt(0) == 0)
        return failureAt(op, check.getMessage());
      return Arrays();
    }
    if (auto print = dyn_cast<PrintOp>(op)) {
      log << print.getMessage();
      for (const Array &input : operands)
        printElements(log, input, static_cast<int64_t>(print.getLimit()));
      log << '\n';
      return Arrays();
    }
    return failureAt(op, "cannot be interpreted: it is '" + op->getName().getStringRef() + "'");
  }

  Expected<Arrays> iterate(scf::WhileOp loop, Arrays carried) {
    while (true) {
      Expected<Arrays> tested = run(loop.getBefore(), carried);
      if (!tested)
        return tested;
      ArrayRef<Array> forwarded = ArrayRef(*tested).drop_front();
      if (tested->front().intAt(0) == 0)
        return Arrays(forwarded);
      Expected<Arrays> next = run(loop.getAfter(), forwarded);
      if (!next)
        return next;
      carried = std::move(*next);
    }
  }

  /// Finds the op of its own block, from `first` on, after which a value is not needed.
  void planRelease(Value value, Operation *first) {
    Operation *last = first;
    for (Operation *user : value.getUsers())
      if (Operation *local = first->getBlock()->findAncestorOpInBlock(*user);
          last->isBeforeInBlock(local))
        last = local;
    lastUses[last].push_back(value);
  }

  void releaseAfter(Operation *op) {
    for (Value value : lastUses[op])
      values.erase(value);
  }

  void bind(ValueRange names, ArrayRef<Array> arrays) {
    for (auto [name, array] : llvm::zip_equal(names, arrays))
      values[name] = array;
  }

  Arrays lookUp(ValueRange names) const {
    return llvm::map_to_vector(names, [&](Value name) { return values.at(name); });
  }

  raw_ostream &log;
  SizeValues sizes;
  DenseMap<Value, Array> values;
  DenseMap<Operation *, SmallVector<Value, 2>> lastUses;
};
} // namespace

Expected<Arrays> interpret(func::FuncOp function, ArrayRef<Array> arguments, raw_ostream &log) {
  SizeValues sizes;
  for (auto [index, argument, array] : llvm::enumerate(function.getArguments(), arguments)) {
    auto name = function.getArgAttrOfType<StringAttr>(index, kNameAttr);
    if (llvm::Error error =
            bindSizes(name ? name.getValue() : "", shapeOf(argument), array.shape(), sizes))
      return error;
  }
  return Interpreter(function, std::move(sizes), log).run(function.getBody(), arguments);
}

VariableValues initialValuesOf(ModuleOp module, int64_t seed) {
  VariableValues values;
  for (auto variable : module.getOps<VariableOp>()) {
    auto type = cast<RankedTensorType>(variable.getType());
    if (variable.getSymName() == kSeedVariable)
      values[kSeedVariable] = Array::fromInts(dtypeOf(type), type.getShape(), {seed});
    else if (ElementsAttr value = variable.getValueAttr())
      values[variable.getSymName()] = toArray(value);
  }
  return values;
}

Expected<Arrays> interpretCall(func::FuncOp function, ArrayRef<Array> feeds,
                               VariableValues &variables) {
  Arrays arguments(feeds);
  for (unsigned index = feeds.size(); index < function.getNumArguments(); ++index) {
    StringRef name = function.getArgAttrOfType<FlatSymbolRefAttr>(index, kVariableAttr).getValue();
    if (!variables.contains(name))
      return llvm::createStringError(unsetVariableMessage(name));
    arguments.push_back(variables.at(name));
  }
  Expected<Arrays> results = interpret(function, arguments);
  if (!results)
    return results;
  Arrays fetches;
  for (auto [index, result] : llvm::enumerate(*results)) {
    if (auto variable = function.getResultAttrOfType<FlatSymbolRefAttr>(index, kVariableAttr))
      variables[variable.getValue()] = result;
    else
      fetches.push_back(result);
  }
  return fetches;
}

} // namespace ingot
