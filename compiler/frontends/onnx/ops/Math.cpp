// Elementwise arithmetic, comparisons, logic and conversions.

#include "compiler/formulas/Arithmetic.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/frontends/import/PrimitiveEntries.h"
#include "compiler/frontends/onnx/ops/Table.h"

#include <cfloat>

namespace ingot::onnx {

static void addFunctions(Table &table) {
  table.add("Neg", kUnaryEntry<Unary::Neg>);
  table.add("Abs", kUnaryEntry<Unary::Abs>);
  table.add("Sign", kUnaryEntry<Unary::Sign>);
  table.add("Sqrt", kUnaryEntry<Unary::Sqrt>);
  table.add("Exp", kUnaryEntry<Unary::Exp>);
  table.add("Log", kUnaryEntry<Unary::Log>);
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
  table.add("Floor", kRoundingEntry<Unary::Floor>);
  table.add("Ceil", kRoundingEntry<Unary::Ceil>);
  table.add("Round", kRoundingEntry<Unary::Round>);
  table.add("Reciprocal", [](Node &node) { return reciprocal(node.input(0)); });
}

template <Binary Which>
static Tensor extremeOfAll(Node &node) {
  Tensor result = node.input(0);
  for (int64_t index = 1; index < node.numInputs(); ++index)
    result = evenExtreme(Which, result, node.input(index));
  return result;
}

static Tensor sumOfAll(Node &node) {
  Tensor total = widened(node.input(0));
  for (int64_t index = 1; index < node.numInputs(); ++index)
    total = total + widened(node.input(index));
  return cast(node.op() == "Mean" ? total / Dim(node.numInputs()) : total, node.input(0).dtype());
}

/// The upper bound wins where the two cross.
static Tensor clip(Node &node) {
  Tensor x = node.input(0);
  if (node.opset() < 11)
    return minimum(maximum(x, node.floatAttr("min", -FLT_MAX)), node.floatAttr("max", FLT_MAX));
  if (node.hasInput(1))
    x = maximum(x, node.scalar(1, "min"));
  return node.hasInput(2) ? minimum(x, node.scalar(2, "max")) : x;
}

static Tensor divide(Node &node) {
  Tensor x = node.input(0);
  return x / checkedDivisor(x, node.input(1));
}

static Tensor modulo(Node &node) {
  auto [x, y] = withCommonSizes(node.input(0), node.input(1));
  return node.flag("fmod") ? x % checkedDivisor(x, y) : floorModulo(x, y);
}

static void addArithmetic(Table &table) {
  table.add("Add", kBinaryEntry<Binary::Add>);
  table.add("Sub", kBinaryEntry<Binary::Sub>);
  table.add("Mul", kBinaryEntry<Binary::Mul>);
  table.add("Div", divide);
  table.add("Mod", modulo);
  table.add("Pow", [](Node &node) { return mixedPow(node.input(0), node.input(1)); });
  table.add("Max", extremeOfAll<Binary::Max>);
  table.add("Min", extremeOfAll<Binary::Min>);
  table.add("Sum Mean", sumOfAll);
  table.add("Clip", clip);
}

static Tensor isInf(Node &node) {
  Tensor x = node.input(0);
  bool positive = node.flag("detect_positive", true), negative = node.flag("detect_negative", true);
  if (positive == negative)
    return positive ? isInfinite(x) : node.builder.full(DType::Bool, x.shape(), 0);
  return isInfinite(x) & (positive ? x > 0 : x < 0);
}

static Tensor bitShift(Node &node) {
  Tensor x = node.input(0), amount = node.input(1);
  node.require(isUnsigned(x.dtype()), "needs unsigned integers, not " + nameOf(x.dtype()));
  node.require(node.has("direction"), "needs a direction");
  Tensor shifted =
      node.choice("direction", {"LEFT", "RIGHT"}) == "LEFT" ? x << amount : x >> amount;
  return select(amount < Dim(8 * bytesOf(x.dtype())), shifted, 0);
}

static void addLogic(Table &table) {
  table.add("Equal", kComparisonEntry<Comparison::Eq>);
  table.add("Less", kComparisonEntry<Comparison::Lt>);
  table.add("LessOrEqual", kComparisonEntry<Comparison::Le>);
  table.add("Greater", kComparisonEntry<Comparison::Gt>);
  table.add("GreaterOrEqual", kComparisonEntry<Comparison::Ge>);
  table.add("IsNaN", [](Node &node) { return isNan(node.input(0)); });
  table.add("IsInf", isInf);
  table.add("Not BitwiseNot", kUnaryEntry<Unary::Not>);
  table.add("And BitwiseAnd", kBinaryEntry<Binary::And>);
  table.add("Or BitwiseOr", kBinaryEntry<Binary::Or>);
  table.add("Xor BitwiseXor", kBinaryEntry<Binary::Xor>);
  table.add("BitShift", bitShift);
  table.add("Where",
            [](Node &node) { return select(node.input(0), node.input(1), node.input(2)); });
}

static Tensor castEntry(Node &node) {
  // They concern only floats of eight bits.
  node.ignoreAttr("saturate");
  node.ignoreAttr("round_mode");
  return cast(node.input(0), node.op() == "Cast" ? node.typeAttr("to") : node.input(1).dtype());
}

static Tensor bitCast(Node &node) {
  Tensor x = node.input(0);
  DType dtype = node.typeAttr("to");
  // A boolean is a byte of 0 or 1.
  Tensor bits = bitcast(x.dtype() == DType::Bool ? cast(x, DType::U8) : x,
                        dtype == DType::Bool ? DType::U8 : dtype);
  return cast(bits, dtype);
}

void addMath(Table &table) {
  addFunctions(table);
  addArithmetic(table);
  addLogic(table);
  table.add("Cast CastLike", castEntry);
  table.add("BitCast", bitCast);
}

} // namespace ingot::onnx
