// Identities of arithmetic, and views that move past it.

#include "passes/simplify/Rules.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using mlir::Operation;
using mlir::Value;

namespace ingot {

/// The operand of `value`, if that is the given function of it.
static Value argumentOf(Unary function, Value value) {
  auto op = value.getDefiningOp<UnaryOp>();
  return op && op.getFunction() == function ? op.getInput() : Value();
}

static Tensor simplify(Builder &builder, UnaryOp op) {
  Unary function = op.getFunction();
  if (function != Unary::Neg && function != Unary::Not)
    return {};
  return builder.wrap(argumentOf(function, op.getInput()));
}

/// Whether `function(x, operand)` is `x`.
static bool isRightIdentity(Binary function, Value operand) {
  DType dtype = dtypeOf(operand);
  switch (function) {
  case Binary::Add:
    // Adding a positive zero would turn a negative one positive.
    return isAll(operand, Array::fromDoubles(dtype, {}, -0.0));
  case Binary::Div:
  case Binary::Pow:
    return isAll(operand, identityOf(Binary::Mul, dtype));
  case Binary::Rem:
  case Binary::Atan2:
    return false;
  default:
    return isAll(operand, identityOf(function, dtype));
  }
}

/// Whether `function(x, operand)` is `operand`.
static bool absorbs(Binary function, Value operand) {
  DType dtype = dtypeOf(operand);
  if (function == Binary::Or)
    return isAll(operand, identityOf(Binary::And, dtype));
  return (function == Binary::And || (function == Binary::Mul && !isFloat(dtype))) &&
         isAll(operand, Array(dtype, {}));
}

static Tensor simplifyPower(Tensor x, double exponent) {
  if (exponent == 0)
    return x.filled(1);
  if (exponent == 2)
    return x * x;
  return exponent == -1 && isFloat(x.dtype()) ? 1 / x : Tensor();
}

/// Whether it is a power of two whose reciprocal even float16 holds as a normal number.
static bool hasExactReciprocal(double divisor) {
  constexpr int kMaxExponent = 14;
  int exponent = 0;
  return std::fabs(std::frexp(divisor, &exponent)) == 0.5 && std::abs(exponent - 1) <= kMaxExponent;
}

static Tensor simplify(Binary function, Tensor lhs, Tensor rhs) {
  if (isRightIdentity(function, rhs.value()))
    return lhs;
  if (absorbs(function, rhs.value()))
    return rhs;
  if (Value negated = argumentOf(Unary::Neg, rhs.value())) {
    if (function == Binary::Add || function == Binary::Sub)
      return binary(function == Binary::Add ? Binary::Sub : Binary::Add, lhs,
                    lhs.builder().wrap(negated));
  }
  std::optional<Array> element = uniformElement(rhs.value());
  if (!element)
    return {};
  double number = element->doubleAt(0);
  if (function == Binary::Pow)
    return simplifyPower(lhs, number);
  if (function == Binary::Mul && number == -1)
    return -lhs;
  if (function == Binary::Div && isFloat(lhs.dtype()) && hasExactReciprocal(number))
    return lhs * (1 / number);
  return {};
}

static Tensor simplify(Builder &builder, BinaryOp op) {
  Tensor lhs = builder.wrap(op.getLhs()), rhs = builder.wrap(op.getRhs());
  if (Tensor simpler = simplify(op.getFunction(), lhs, rhs))
    return simpler;
  bool commutes = llvm::is_contained(
      {Binary::Add, Binary::Mul, Binary::Max, Binary::Min, Binary::And, Binary::Or, Binary::Xor},
      op.getFunction());
  return commutes ? simplify(op.getFunction(), rhs, lhs) : Tensor();
}

static Tensor simplify(Builder &builder, SelectOp op) {
  if (op.getIfTrue() == op.getIfFalse())
    return builder.wrap(op.getIfTrue());
  if (std::optional<Array> condition = uniformElement(op.getCondition()))
    return builder.wrap(condition->intAt(0) != 0 ? op.getIfTrue() : op.getIfFalse());
  if (Value opposite = argumentOf(Unary::Not, op.getCondition()))
    return select(builder.wrap(opposite), builder.wrap(op.getIfFalse()),
                  builder.wrap(op.getIfTrue()));
  return {};
}

static bool keepsEveryValue(DType from, DType to) {
  return from == DType::Bool || (isFloat(from) == isFloat(to) && bytesOf(to) > bytesOf(from) &&
                                 !(isSigned(from) && isUnsigned(to)));
}

static Tensor simplify(Builder &builder, CastOp op) {
  Value input = op.getInput();
  if (auto inner = input.getDefiningOp<CastOp>();
      inner && keepsEveryValue(dtypeOf(inner.getInput()), dtypeOf(input)))
    input = inner.getInput();
  else if (dtypeOf(input) != dtypeOf(op))
    return {};
  return cast(builder.wrap(input), dtypeOf(op));
}

/// Computes each distinct element once.
static Tensor computeBeforeBroadcast(Builder &builder, Operation *op) {
  Shape distinct;
  for (Value operand : op->getOperands()) {
    auto repeated = operand.getDefiningOp<BroadcastOp>();
    if (!repeated)
      return {};
    distinct = broadcastShapes(distinct, shapeOf(repeated.getInput())).value_or(Shape());
  }
  Value result = op->getResult(0);
  if (product(distinct) == sizeOf(result))
    return {};
  Tensors operands;
  for (Value operand : op->getOperands())
    operands.push_back(broadcast(builder.wrap(operand.getDefiningOp()->getOperand(0)), distinct));
  return broadcast(reapply(op, operands, dtypeOf(result), distinct), shapeOf(result));
}

/// Moves transposes towards the next ones, so that the pairs around a channels-first layer cancel.
static Tensor computeBeforeTranspose(Builder &builder, Operation *op) {
  TransposeOp first;
  for (Value operand : op->getOperands()) {
    if (operand.getDefiningOp<BroadcastOp>())
      continue;
    auto moved = operand.getDefiningOp<TransposeOp>();
    // A transposed broadcast is about to become a broadcast; moving it would never end.
    if (!moved || moved.getInput().getDefiningOp<BroadcastOp>() ||
        (first && moved.getPermutation() != first.getPermutation()))
      return {};
    first = moved;
  }
  if (!first)
    return {};
  Ints permutation = first.getPermutation();
  Tensors operands;
  for (Value operand : op->getOperands()) {
    auto moved = operand.getDefiningOp<TransposeOp>();
    operands.push_back(
        moved ? builder.wrap(moved.getInput())
              : transpose(builder.wrap(operand), mlir::invertPermutationVector(permutation)));
  }
  return transpose(reapply(op, operands, dtypeOf(op->getResult(0)), operands.front().shape()),
                   permutation);
}

Tensor expandSmallPower(Builder &builder, Operation *op) {
  auto power = mlir::dyn_cast<BinaryOp>(op);
  if (!power || power.getFunction() != Binary::Pow)
    return {};
  Tensor x = builder.wrap(power.getLhs());
  if (isAll(power.getRhs(), Array::fromDoubles(x.dtype(), {}, 3)))
    return x * x * x;
  if (!isAll(power.getRhs(), Array::fromDoubles(x.dtype(), {}, 4)))
    return {};
  Tensor square = x * x;
  return square * square;
}

Tensor simplifyPointwise(Builder &builder, Operation *op) {
  if (!isPointwise(op))
    return {};
  Tensor simpler = llvm::TypeSwitch<Operation *, Tensor>(op)
                       .Case<UnaryOp, BinaryOp, SelectOp, CastOp>(
                           [&](auto typed) { return simplify(builder, typed); })
                       .Default(Tensor());
  if (!simpler)
    simpler = computeBeforeBroadcast(builder, op);
  // Views go the other way through a `dequantize`.
  return simpler || mlir::isa<DequantizeOp>(op) ? simpler : computeBeforeTranspose(builder, op);
}

} // namespace ingot
