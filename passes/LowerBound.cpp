#include "passes/LowerBound.h"

#include "dialect/Access.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace ingot {

constexpr double kUnbounded = -std::numeric_limits<double>::infinity();
/// The ops to look back through. It is enough for a normalisation, and bounds the cost of a query.
constexpr int kMaxDepth = 6;

static double boundOf(Value value, int depth);

static double boundOf(ConstantOp op, int) {
  Array array = toArray(op.getValue());
  double least = -kUnbounded;
  for (int64_t index : llvm::seq(array.size()))
    least = std::min(least, array.doubleAt(index));
  return least;
}

static double boundOf(SizeOp op, int) { return static_cast<double>(op.getValue().lowest()); }

static double boundOf(UnaryOp op, int depth) {
  switch (op.getFunction()) {
  case Unary::Sqrt:
    return std::sqrt(std::max(boundOf(op.getInput(), depth), 0.0));
  case Unary::Abs:
  case Unary::Rsqrt:
  case Unary::Exp:
  case Unary::Sigmoid:
    return 0;
  default:
    return kUnbounded;
  }
}

static double boundOf(BinaryOp op, int depth) {
  if (op.getFunction() == Binary::Mul && op.getLhs() == op.getRhs())
    return 0;
  double lhs = boundOf(op.getLhs(), depth), rhs = boundOf(op.getRhs(), depth);
  bool neitherNegative = lhs >= 0 && rhs >= 0;
  switch (op.getFunction()) {
  case Binary::Add:
    return lhs == kUnbounded || rhs == kUnbounded ? kUnbounded : lhs + rhs;
  case Binary::Max:
    return std::max(lhs, rhs);
  case Binary::Min:
    return std::min(lhs, rhs);
  case Binary::Mul:
  case Binary::Div:
    return neitherNegative ? 0 : kUnbounded;
  default:
    return kUnbounded;
  }
}

/// Whether it sums `exp(x - max(x))`, of which one term is 1.
static bool isSoftmaxTotal(ReduceOp op) {
  auto powers = op.getInput().getDefiningOp<UnaryOp>();
  if (!powers || powers.getFunction() != Unary::Exp)
    return false;
  auto shifted = powers.getInput().getDefiningOp<BinaryOp>();
  if (!shifted || shifted.getFunction() != Binary::Sub)
    return false;
  auto largest = withoutViews(shifted.getRhs()).getDefiningOp<ReduceOp>();
  return largest && largest.getCombiner() == Binary::Max && largest.getAxes() == op.getAxes() &&
         largest.getInput() == shifted.getLhs();
}

static double boundOf(ReduceOp op, int depth) {
  if (op.getCombiner() != Binary::Add || sizeOf(op.getInput()) == 0)
    return kUnbounded;
  double term = isSoftmaxTotal(op) ? 1 : boundOf(op.getInput(), depth);
  return term >= 0 ? term : kUnbounded;
}

static double boundOf(Value value, int depth) {
  Operation *op = withoutViews(value).getDefiningOp();
  if (!op || depth > kMaxDepth)
    return kUnbounded;
  return llvm::TypeSwitch<Operation *, double>(op)
      .Case<ConstantOp, SizeOp, UnaryOp, BinaryOp, ReduceOp>(
          [&](auto typed) { return boundOf(typed, depth + 1); })
      .Default(kUnbounded);
}

double lowerBoundOf(Value value) { return boundOf(value, 0); }

} // namespace ingot
