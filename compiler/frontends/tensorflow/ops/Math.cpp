// Elementwise arithmetic, comparisons, logic and conversions.

#include "compiler/formulas/Arithmetic.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/formulas/Conversions.h"
#include "compiler/frontends/import/PrimitiveEntries.h"
#include "compiler/frontends/tensorflow/ops/Formulas.h"
#include "compiler/frontends/tensorflow/ops/Table.h"
#include "dialect/Derivatives.h"

namespace ingot {

template <Comparison Relation>
static Tensor applyComparison(Node &node) {
  Tensor x = node.input(0), y = node.input(1);
  if (!node.flag("incompatible_shape_error", true) && !broadcastShapes(x.shape(), y.shape()))
    return node.builder.scalar(DType::Bool, Relation == Comparison::Ne);
  return compare(Relation, x, y);
}

static void addFunctions(Table &table) {
  table.add("Neg", kUnaryEntry<Unary::Neg>);
  table.add("Abs", kUnaryEntry<Unary::Abs>);
  table.add("Sign", kUnaryEntry<Unary::Sign>);
  table.add("Floor", kRoundingEntry<Unary::Floor>);
  table.add("Ceil", kRoundingEntry<Unary::Ceil>);
  table.add("Round Rint", kRoundingEntry<Unary::Round>);
  table.add("Sqrt", kUnaryEntry<Unary::Sqrt>);
  table.add("Rsqrt", kUnaryEntry<Unary::Rsqrt>);
  table.add("Exp", kUnaryEntry<Unary::Exp>);
  table.add("Expm1", kUnaryEntry<Unary::Expm1>);
  table.add("Log", kUnaryEntry<Unary::Log>);
  table.add("Log1p", kUnaryEntry<Unary::Log1p>);
  table.add("Sin", kUnaryEntry<Unary::Sin>);
  table.add("Cos", kUnaryEntry<Unary::Cos>);
  table.add("Tan", kUnaryEntry<Unary::Tan>);
  table.add("Asin", kUnaryEntry<Unary::Asin>);
  table.add("Acos", kUnaryEntry<Unary::Acos>);
  table.add("Atan", kUnaryEntry<Unary::Atan>);
  table.add("Sinh", kUnaryEntry<Unary::Sinh>);
  table.add("Cosh", kUnaryEntry<Unary::Cosh>);
  table.add("Asinh", kUnaryEntry<Unary::Asinh>);
  table.add("Acosh", kUnaryEntry<Unary::Acosh>);
  table.add("Atanh", kUnaryEntry<Unary::Atanh>);
  table.add("Erf", kUnaryEntry<Unary::Erf>);
  table.add("Erfc", kUnaryEntry<Unary::Erfc>);
  table.add("Square", [](Node &node) { return square(node.input(0)); });
  table.add("Reciprocal Inv", [](Node &node) { return reciprocal(node.input(0)); });

  // These take the function's result, then the gradient by it.
  table.add("ReciprocalGrad InvGrad",
            [](Node &node) { return reciprocalGradient(node.input(0), node.input(1)); });
  table.add("SqrtGrad", [](Node &node) { return sqrtGradient(node.input(0), node.input(1)); });
  table.add("RsqrtGrad", [](Node &node) { return rsqrtGradient(node.input(0), node.input(1)); });
}

static Tensor divisor(Node &node) { return checkedDivisor(node.input(0), node.input(1)); }

/// Whether `raised` is `max(bound, x)` of integers, so that its minimum with `bound` is known. That
/// is how `tf.math.bincount` fixes the size of its result.
static bool isPinnedTo(Tensor bound, Tensor raised) {
  auto op = raised.value().getDefiningOp<BinaryOp>();
  if (!op || op.getFunction() != Binary::Max || !isInteger(bound.dtype()))
    return false;
  auto high = bound.value().getDefiningOp<ConstantOp>(),
       low = op.getLhs().getDefiningOp<ConstantOp>();
  return high && low && high.getValue() == low.getValue();
}

static void addArithmetic(Table &table) {
  table.add("Add AddV2", kBinaryEntry<Binary::Add>);
  table.add("Sub", kBinaryEntry<Binary::Sub>);
  table.add("Mul", kBinaryEntry<Binary::Mul>);
  table.add("Maximum", kBinaryEntry<Binary::Max>);
  table.add("Minimum", [](Node &node) {
    Tensor x = node.input(0), y = node.input(1), least = minimum(x, y);
    return least && isPinnedTo(x, y) ? broadcast(x, least.shape()) : least;
  });
  table.add("Atan2", kBinaryEntry<Binary::Atan2>);
  table.add("SquaredDifference", [](Node &node) { return square(node.input(0) - node.input(1)); });
  table.add("ClipByValue",
            [](Node &node) { return clamp(node.input(0), node.input(1), node.input(2)); });
  table.add("AddN AccumulateNV2", [](Node &node) {
    Tensor total = node.input(0);
    for (int64_t index = 1; index < node.numInputs(); ++index)
      total = total + node.shaped(index, total.shape(), "terms");
    return total;
  });
  table.add("Pow", [](Node &node) { return checkedPow(node.input(0), node.input(1)); });

  table.add("Div RealDiv", [](Node &node) { return node.input(0) / divisor(node); });
  table.add("Mod TruncateMod", [](Node &node) { return node.input(0) % divisor(node); });
  table.add("TruncateDiv", kFormulaEntry<truncateDivide>);
  table.add("FloorDiv", kFormulaEntry<floorDivide>);
  table.add("FloorMod", kFormulaEntry<floorModulo>);
  table.add("DivNoNan", kFormulaEntry<divideNoNan>);
  table.add("MulNoNan", kFormulaEntry<multiplyNoNan>);
  table.add("Xdivy", kFormulaEntry<xdivy>);
  table.add("Xlogy", kFormulaEntry<xlogy>);
  table.add("Xlog1py", kFormulaEntry<xlog1py>);
}

static void addLogic(Table &table) {
  table.add("Equal", applyComparison<Comparison::Eq>);
  table.add("NotEqual", applyComparison<Comparison::Ne>);
  table.add("Less", applyComparison<Comparison::Lt>);
  table.add("LessEqual", applyComparison<Comparison::Le>);
  table.add("Greater", applyComparison<Comparison::Gt>);
  table.add("GreaterEqual", applyComparison<Comparison::Ge>);
  table.add("ApproximateEqual", [](Node &node) {
    return abs(node.input(0) - node.input(1)) < node.floatAttr("tolerance", 1e-5f);
  });
  table.add("IsNan", [](Node &node) { return isNan(node.input(0)); });
  table.add("IsInf", [](Node &node) { return isInfinite(node.input(0)); });
  table.add("IsFinite", [](Node &node) { return isFinite(node.input(0)); });

  table.add("LogicalNot Invert", kUnaryEntry<Unary::Not>);
  table.add("LogicalAnd BitwiseAnd", kBinaryEntry<Binary::And>);
  table.add("LogicalOr BitwiseOr", kBinaryEntry<Binary::Or>);
  table.add("BitwiseXor", kBinaryEntry<Binary::Xor>);
  table.add("LeftShift", kBinaryEntry<Binary::Shl>);
  table.add("RightShift", kBinaryEntry<Binary::Shr>);

  table.add("SelectV2",
            [](Node &node) { return select(node.input(0), node.input(1), node.input(2)); });
  table.add("Select", [](Node &node) {
    Tensor condition = node.input(0), x = node.input(1);
    return select(condition.rank() == 1 ? alongAxis(condition, x, 0) : condition, x, node.input(2));
  });
}

Tensor castPart(Node &node, Tensor x, DType dtype) {
  return node.flag("Truncate") ? castTruncating(x, dtype) : cast(x, dtype);
}

void addMath(Table &table) {
  addFunctions(table);
  addArithmetic(table);
  addLogic(table);
  table.add("Bitcast",
            [](Node &node) { return reinterpret(node.input(0), node.typeAttr("type")); });
  table.add("Cast", [](Node &node) -> Tensors {
    std::optional<DType> part = node.complexTypeAttr("DstT");
    if (!part)
      return {castPart(node, node.input(0), node.typeAttr("DstT"))};
    if (Tensor real = castPart(node, node.input(0), *part); !node.failed())
      node.context.addOutput({real, real.filled(0)});
    return {};
  });
  table.add("GuaranteeConst DebugIdentity DebugGradientIdentity",
            [](Node &node) { return node.input(0); });
  table.add("StopGradient", [](Node &node) { return stopGradient(node.input(0)); });
  table.add("PreventGradient", [](Node &node) {
    return refuseGradient(node.input(0), "prevents a gradient: " + node.stringAttr("message"));
  });
}

} // namespace ingot
