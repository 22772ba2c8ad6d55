#include "compiler/formulas/ScalarFunction.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace ingot {

static bool isScalar(Value value) { return rankOf(value) == 0; }

ScalarFunction::ScalarFunction(Builder &builder, StringRef name, ArrayRef<DType> parameters,
                               ArrayRef<DType> results,
                               function_ref<Tensors(ArrayRef<Tensor>)> body)
    : builder(builder), outputs(results.size(), builder.wrap(Value())) {
  if (builder.failed())
    return;
  for (DType dtype : parameters)
    block->addArgument(tensorType(builder.getContext(), dtype, {}), builder.getLoc());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(block.get());
  Tensors given = body(builder.wrap(block->getArguments()));
  if (builder.failed())
    return;

  auto fits = [](Tensor x, DType dtype) { return x.rank() == 0 && x.dtype() == dtype; };
  auto isAllowed = [](Operation &op) {
    // A constant that is no scalar can only have been read as a shape.
    return isa<ConstantOp>(op) || ((isPointwise(&op) || isa<FillOp, ZerosLikeOp, OnesLikeOp>(op)) &&
                                   llvm::all_of(op.getResults(), isScalar));
  };
  if (!llvm::equal(given, results, fits))
    builder.fail("has a function, '" + name + "', whose results do not fit its operands");
  else if (!llvm::all_of(*block, isAllowed))
    builder.fail("has a function, '" + name + "', that is more than arithmetic on scalars");
  else
    outputs = given;
}

std::optional<Binary> ScalarFunction::asCombiner() const {
  auto op =
      outputs.size() == 1 && outputs[0] ? outputs[0].value().getDefiningOp<BinaryOp>() : nullptr;
  if (!op || !isa<BlockArgument>(op.getLhs()) || !isa<BlockArgument>(op.getRhs()) ||
      op.getLhs() == op.getRhs())
    return std::nullopt;
  Binary function = op.getFunction();
  bool combines =
      dtypeOf(op.getResult()) == DType::Bool
          ? llvm::is_contained({Binary::And, Binary::Or}, function)
          : llvm::is_contained({Binary::Add, Binary::Mul, Binary::Max, Binary::Min}, function);
  return combines ? std::optional(function) : std::nullopt;
}

bool ScalarFunction::takesSecond() const {
  return outputs.size() == 1 && outputs[0] && outputs[0].value() == block->getArgument(1);
}

Tensors ScalarFunction::operator()(ArrayRef<Tensor> arguments) const {
  if (builder.failed())
    return Tensors(outputs.size(), builder.wrap(Value()));
  Dims shape = arguments.front().shape();
  IRMapping widened;
  widened.map(block->getArguments(), valuesOf(arguments));
  for (Operation &op : *block) {
    Value result = op.getResult(0);
    if (!isScalar(result))
      continue;
    if (isa<FillOp>(op)) {
      widened.map(result, widened.lookup(op.getOperand(0)));
      continue;
    }
    Value copy = builder.clone(op, widened)->getResult(0);
    if (isa<ConstantOp>(op))
      widened.map(result, broadcast(builder.wrap(copy), shape).value());
    else
      copy.setType(tensorType(builder.getContext(), dtypeOf(result), shape));
  }
  return llvm::map_to_vector<4>(outputs,
                                [&](Tensor x) { return builder.wrap(widened.lookup(x.value())); });
}

} // namespace ingot
