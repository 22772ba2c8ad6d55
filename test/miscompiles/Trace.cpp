#include "dialect/Evaluator.h"
#include "dialect/Sizes.h"
#include "test/miscompiles/Miscompiles.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ingot {

/// More than any loop of the generator runs. The shrinker can make one endless.
constexpr int kMaxRounds = 8;

namespace {
class Tracer {
public:
  Tracer(func::FuncOp traced, Dims given, SizeValues sizes, ArrayRef<Array> arguments)
      : builder(traced.getLoc(), traced.getContext()), given(given), sizes(std::move(sizes)) {
    builder.setInsertionPointToEnd(&traced.front());
    for (auto [argument, array] : llvm::zip_equal(traced.front().getArguments(), arguments))
      known[argument] = array;
  }

  /// Gives the operands of the terminator.
  SmallVector<Value> follow(Block &block, ValueRange arguments) {
    traces.map(block.getArguments(), arguments);
    for (Operation &op : block.without_terminator())
      traces.map(op.getResults(), follow(&op, operandsOf(&op)));
    return operandsOf(block.getTerminator());
  }

  Builder builder;

private:
  SmallVector<Value> operandsOf(Operation *op) const {
    return llvm::map_to_vector(op->getOperands(),
                               [&](Value value) { return traces.lookup(value); });
  }

  SmallVector<Value> follow(Operation *op, SmallVector<Value> operands) {
    if (isa<PredicateOp>(op))
      return operands;
    if (isa<scf::IfOp>(op))
      return distinct(follow(op->getRegion(numberOf(operands[0]) != 0 ? 0 : 1).front(), {}));
    if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      for (int round = 0; numberOf(follow(*loop.getBeforeBody(), operands)[0]) != 0; ++round) {
        if (round == kMaxRounds)
          llvm::reportFatalUsageError("a loop does not end");
        operands = follow(*loop.getAfterBody(), operands);
      }
      return distinct(operands);
    }
    if (auto definition = dyn_cast<DefineSizeOp>(op)) {
      int64_t value = sizes[definition.getSize().name()] = numberOf(operands[0]);
      if (value < 0 || value > definition.getSize().boundIn(given).evaluate(sizes))
        llvm::reportFatalUsageError("a size is defined outside its bounds");
      return {};
    }
    if (auto requirement = dyn_cast<RequireOp>(op)) {
      if (requirement.getSlack().evaluate(sizes) < 0)
        llvm::reportFatalUsageError("a call fails: " + requirement.getMessage());
      return {};
    }
    FixedOp fixed(op, sizes);
    if (Value result = whereNothingFits(fixed.get(), operands))
      return {result};
    Operation *copy = builder.clone(*fixed.get());
    copy->setOperands(operands);
    // `FixedOp` leaves one size as a list of one, which does not verify.
    if (auto top = dyn_cast<TopKOp>(copy))
      top.setCountAttr(toSizeAttr(op->getContext(), top.getCount()));
    if (auto size = dyn_cast<SizeOp>(copy))
      size.setValueAttr(toSizeAttr(op->getContext(), size.getValue()));
    return copy->getResults();
  }

  /// These ops have a meaning at sizes that they refuse as numbers.
  Value whereNothingFits(Operation *op, ValueRange operands) {
    auto fits = [&](Value block) {
      return llvm::equal(fixedShapeOf(block), fixedShapeOf(operands[0]), std::less_equal());
    };
    if (isa<UpdateSliceOp>(op) && !fits(operands[1]))
      return identity(builder.wrap(operands[0])).value();
    if ((isa<GatherOp>(op) && sizeOf(operands[0]) == 0) ||
        (isa<DynamicSliceOp>(op) && !fits(op->getResult(0))))
      return builder.full(dtypeOf(operands[0]), shapeOf(op->getResult(0)), 0).value();
    return nullptr;
  }

  /// A gradient by a result of a region counts only the uses of that result.
  SmallVector<Value> distinct(ValueRange values) {
    return llvm::map_to_vector(values,
                               [&](Value value) { return identity(builder.wrap(value)).value(); });
  }

  int64_t numberOf(Value value) { return elementsOf(value).intAt(0); }

  /// No size or condition follows from a derivative, so everything on the way can be evaluated.
  Array elementsOf(Value value) {
    if (!known.contains(value)) {
      Operation *op = value.getDefiningOp();
      auto operands = llvm::map_to_vector(op->getOperands(),
                                          [&](Value operand) { return elementsOf(operand); });
      known[value] = evaluate(op, operands);
    }
    return known.at(value);
  }

  Shape given;
  SizeValues sizes;
  IRMapping traces;
  DenseMap<Value, Array> known;
};
} // namespace

void trace(ModuleOp module, const SizeValues &sizes, ArrayRef<Array> feeds,
           const VariableValues &variables) {
  func::FuncOp function = functionOf(module), traced = function.cloneWithoutRegions();
  module.push_back(traced);
  SmallVector<Array> arguments(feeds);
  for (size_t index : llvm::seq<size_t>(feeds.size(), function.getNumArguments()))
    arguments.push_back(variables.at(
        function.getArgAttrOfType<FlatSymbolRefAttr>(index, kVariableAttr).getValue()));
  Block &body = traced.getBody().emplaceBlock();
  for (const Array &array : arguments)
    body.addArgument(tensorType(module.getContext(), array.dtype(), toShape(array.shape())),
                     traced.getLoc());

  Tracer tracer(traced, sizesOf(module), sizes, arguments);
  SmallVector<Value> results = tracer.follow(function.front(), body.getArguments());
  func::ReturnOp::create(tracer.builder, results);
  traced.setFunctionType(
      tracer.builder.getFunctionType(body.getArgumentTypes(), ValueRange(results).getTypes()));
  function.erase();
  setSizes(module, {});
}

} // namespace ingot
