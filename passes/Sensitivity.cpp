#include "passes/Sensitivity.h"

#include "dialect/Access.h"
#include "dialect/Location.h"
#include "passes/ControlFlow.h"
#include "passes/LowerBound.h"

#include "llvm/ADT/TypeSwitch.h"

#include <cmath>

using namespace mlir;

namespace ingot {

/// How far a singular function's operand must stay from the singularity. A normalisation adds at
/// least the first to its variance, which is enough unless zeros become noise; a softmax has the
/// second.
constexpr double kClearance = 0.99e-5, kWideClearance = 0.5;

/// Whether `value` tends to zero as `x` does, as `x * slope` and `expm1(x)` do.
static bool vanishesWith(Value value, Value x, int depth = 3) {
  if (value == x || splatOf(value) == 0.0)
    return true;
  auto vanishes = [&](Value operand) { return depth > 0 && vanishesWith(operand, x, depth - 1); };
  if (auto unary = value.getDefiningOp<UnaryOp>())
    return unary.getFunction() == Unary::Expm1 && vanishes(unary.getInput());
  auto binary = value.getDefiningOp<BinaryOp>();
  return binary && binary.getFunction() == Binary::Mul &&
         llvm::any_of(binary->getOperands(), vanishes);
}

static bool onlyJoinsPiecesAtZero(CompareOp op) {
  return splatOf(op.getRhs()) == 0.0 && llvm::all_of(op->getUsers(), [&](Operation *user) {
           auto choice = dyn_cast<SelectOp>(user);
           return choice && vanishesWith(choice.getIfTrue(), op.getLhs()) &&
                  vanishesWith(choice.getIfFalse(), op.getLhs());
         });
}

static bool isRounding(Unary function) {
  return llvm::is_contained({Unary::Floor, Unary::Ceil, Unary::Round, Unary::Sign}, function);
}

static bool magnifies(UnaryOp op, double clearance) {
  switch (op.getFunction()) {
  case Unary::Sqrt:
  case Unary::Rsqrt:
  case Unary::Log:
    return lowerBoundOf(op.getInput()) < clearance;
  case Unary::Log1p:
    return lowerBoundOf(op.getInput()) < clearance - 1;
  case Unary::Tan:
  case Unary::Asin:
  case Unary::Acos:
  case Unary::Acosh:
  case Unary::Atanh:
    return true;
  default:
    return isRounding(op.getFunction());
  }
}

static bool magnifies(BinaryOp op, unsigned operand, double clearance) {
  switch (op.getFunction()) {
  case Binary::Div:
    return operand == 1 && lowerBoundOf(op.getRhs()) < clearance;
  case Binary::Pow: {
    std::optional<double> exponent = splatOf(op.getRhs());
    bool isPolynomial = exponent && *exponent >= 0 && *exponent == std::floor(*exponent);
    return !isPolynomial && lowerBoundOf(op.getLhs()) < clearance;
  }
  case Binary::Rem:
  case Binary::Atan2:
    return true;
  default:
    return false;
  }
}

/// Whether a small change of the operand can be a large change of its user's result.
static bool magnifies(OpOperand &use, double clearance) {
  return llvm::TypeSwitch<Operation *, bool>(use.getOwner())
      .Case([](CompareOp op) { return !onlyJoinsPiecesAtZero(op); })
      .Case([&](UnaryOp op) { return magnifies(op, clearance); })
      .Case([&](BinaryOp op) { return magnifies(op, use.getOperandNumber(), clearance); })
      .Default([](Operation *op) { return !isFloat(dtypeOf(op->getResult(0))); });
}

static bool isReal(Value value) {
  return isa<RankedTensorType>(value.getType()) && isFloat(dtypeOf(value));
}

/// Whether most elements are neither tiny nor round, so that no sum with them is exact any more.
static bool isTrainedBias(Value value) {
  constexpr double kTiny = 1e-3;
  constexpr int kRoundBits = 12;
  auto constant = withoutViews(value).getDefiningOp<ConstantOp>();
  if (!constant || sizeOf(constant) == 1)
    return false;
  Array bias = toArray(constant.getValue());
  int64_t trained = llvm::count_if(llvm::seq(bias.size()), [&](int64_t index) {
    int exponent = 0;
    double digits = std::ldexp(std::frexp(bias.doubleAt(index), &exponent), kRoundBits);
    return std::fabs(bias.doubleAt(index)) >= kTiny && digits != std::floor(digits);
  });
  return 2 * trained > bias.size();
}

static bool addsTrainedBias(Value value) {
  auto op = value.getDefiningOp<BinaryOp>();
  return op && llvm::is_contained({Binary::Add, Binary::Sub}, op.getFunction()) &&
         llvm::any_of(op->getOperands(), isTrainedBias);
}

/// By variable, the values that any function sets it to.
using Updates = llvm::DenseMap<Attribute, SmallVector<Value, 1>>;

static Updates findUpdates(ModuleOp module) {
  Updates updates;
  module.walk([&](func::ReturnOp exit) {
    for (auto [index, value] : llvm::enumerate(exit.getOperands()))
      if (Attribute variable = exit.getParentOp().getResultAttr(index, kVariableAttr))
        updates[variable].push_back(value);
  });
  return updates;
}

/// The values that `value` is computed from, in this call or in an earlier one.
static SmallVector<Value> sourcesOf(Value value, const Updates &updates) {
  if (auto op = value.getDefiningOp<TensorOp>())
    return op->getOperands();
  auto argument = dyn_cast<BlockArgument>(value);
  auto function = dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
  if (argument && function)
    return llvm::to_vector(
        updates.lookup(function.getArgAttr(argument.getArgNumber(), kVariableAttr)));
  return llvm::to_vector(forwardedFrom(value));
}

/// The length of the rows within which an op looks for ties, as `argmax` does. It is 1 if elements
/// from anywhere may meet, and nothing if none meets another.
static std::optional<int64_t> findTiedRows(Operation *op) {
  auto ifFixed = [](const Dim &length) { return length.isFixed() ? length.value() : 1; };
  if (isa<TopKOp>(op))
    return ifFixed(shapeOf(op->getOperand(0)).back());
  auto isComputed = [](Value value) {
    Operation *source = withoutViews(value).getDefiningOp();
    return source && !isa<ConstantOp>(source);
  };
  if (!isa<CompareOp>(op) || llvm::all_equal(op->getOperands()) ||
      !llvm::all_of(op->getOperands(), isComputed))
    return std::nullopt;
  for (Value operand : op->getOperands())
    if (auto extreme = withoutViews(operand).getDefiningOp<ReduceOp>())
      return ifFixed(rowLengthOf(extreme).value_or(1));
  return 1;
}

static bool isProduct(Value value) {
  return value.getDefiningOp() && isContraction(value.getDefiningOp());
}

Sensitivity::Sensitivity(ModuleOp module, Error error) {
  struct Visit {
    Value value;
    Operation *cause;
    /// For ties: see `findTiedRows`.
    int64_t rowLength = 0;
  };
  // These reach back through everything, through one product, and to a trained bias.
  SmallVector<Visit> ties, direct, beforeBias;
  module.walk([&](TensorOp op) {
    std::optional<int64_t> rows = error == Error::Neighbours ? findTiedRows(op) : std::nullopt;
    for (OpOperand &use : op->getOpOperands()) {
      if (!isReal(use.get()))
        continue;
      if (magnifies(use, kClearance))
        (rows ? ties : direct).push_back({use.get(), op, rows.value_or(0)});
      else if (error == Error::Neighbours && magnifies(use, kWideClearance))
        beforeBias.push_back({use.get(), op});
    }
  });

  Updates updates = findUpdates(module);
  // `next` gives the list that a value's sources go to, or null.
  auto propagate = [&](SmallVector<Visit> &worklist,
                       function_ref<SmallVector<Visit> *(Visit &)> next) {
    DenseSet<std::pair<Value, int64_t>> seen;
    while (!worklist.empty()) {
      Visit visit = worklist.pop_back_val();
      if (!isReal(visit.value) || !seen.insert({visit.value, visit.rowLength}).second)
        continue;
      causes.try_emplace(visit.value, visit.cause);
      if (SmallVector<Visit> *list = next(visit))
        for (Value source : sourcesOf(visit.value, updates))
          list->push_back({source, visit.cause, visit.rowLength});
    }
  };
  propagate(ties, [&](Visit &visit) {
    if (!isProduct(visit.value))
      return &ties;
    // A bias parts the channels of one pixel, but not one pixel from another.
    bool areChannels = visit.rowLength > 1 && visit.rowLength == shapeOf(visit.value).back();
    visit.rowLength = areChannels ? 0 : 1;
    return areChannels ? &beforeBias : &ties;
  });
  propagate(direct, [&](Visit &visit) { return isProduct(visit.value) ? &beforeBias : &direct; });
  propagate(beforeBias,
            [&](Visit &visit) { return addsTrainedBias(visit.value) ? nullptr : &beforeBias; });
}

std::string describeCause(Operation *cause) {
  std::string text =
      llvm::TypeSwitch<Operation *, const char *>(cause)
          .Case<CastOp, BitcastOp, QuantizeOp>([](auto) { return "a rounding"; })
          .Case([](UnaryOp op) {
            return isRounding(op.getFunction()) ? "a rounding" : "a singular function";
          })
          .Case([](BinaryOp) { return "a singular function"; })
          .Default("a comparison");
  SmallVector<NodeOrigin> nodes = originsOf(cause->getLoc());
  return nodes.empty() ? text : text + " in " + nodes.front().describe();
}

} // namespace ingot
