// Elementwise arithmetic, comparisons, activations and conversions.

#include "compiler/formulas/Activations.h"
#include "compiler/formulas/Arithmetic.h"
#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"
#include "compiler/formulas/Conversions.h"
#include "compiler/formulas/Quantization.h"
#include "compiler/frontends/import/PrimitiveEntries.h"
#include "compiler/frontends/tflite/Tensors.h"
#include "compiler/frontends/tflite/ops/Table.h"

namespace ingot::tflite {

using schema::ActivationFunctionType;

Tensor clamped(Tensor x, ActivationFunctionType function) {
  switch (function) {
  case ActivationFunctionType::NONE:
    return x;
  case ActivationFunctionType::RELU:
    return isFloat(x.dtype()) ? activation(Activation::Relu, x) : maximum(x, 0);
  case ActivationFunctionType::RELU6:
    return isFloat(x.dtype()) ? activation(Activation::Relu6, x) : clamp(x, 0, 6);
  case ActivationFunctionType::RELU_N1_TO_1:
    return clamp(x, -1, 1);
  default:
    // LiteRT's kernels pass over the others, so nothing tells what the model means.
    return x.builder().fail("has the fused activation " + llvm::Twine(static_cast<int>(function)) +
                            ", which is no ReLU");
  }
}

Tensor activated(Tensor x, ActivationFunctionType function) {
  return function == ActivationFunctionType::TANH ? tanh(x) : clamped(x, function);
}

template <typename Options>
static Tensor fused(Node &node, Tensor x) {
  return clamped(x, node.options<Options>().fused_activation_function());
}

template <ActivationFunctionType Function>
static Tensor applyClamp(Node &node) {
  return clamped(node.input(0), Function);
}

static bool givesComplex(Node &node) {
  return node.numOutputs() > 0 && partTypeOf(*node.definition.outputs.front());
}

static void addFunctions(Table &table) {
  table.add("ABS", kUnaryEntry<Unary::Abs>);
  table.add("NEG", kUnaryEntry<Unary::Neg>);
  table.add("SIGN", kUnaryEntry<Unary::Sign>);
  table.add("FLOOR", kUnaryEntry<Unary::Floor>);
  table.add("CEIL", kUnaryEntry<Unary::Ceil>);
  table.add("ROUND", kUnaryEntry<Unary::Round>);
  table.add("SQRT", kUnaryEntry<Unary::Sqrt>);
  table.add("RSQRT", kUnaryEntry<Unary::Rsqrt>);
  table.add("EXP", kUnaryEntry<Unary::Exp>);
  table.add("LOG", kUnaryEntry<Unary::Log>);
  table.add("SIN", kUnaryEntry<Unary::Sin>);
  table.add("COS", kUnaryEntry<Unary::Cos>);
  table.add("SQUARE", [](Node &node) { return square(node.input(0)); });
}

static void addArithmetic(Table &table) {
  table.add("ADD", [](Node &node) {
    Tensor x = node.input(0), y = node.input(1);
    return fused<schema::AddOptions>(node, x.dtype() == DType::Bool ? x | y : x + y);
  });
  table.add("SUB", [](Node &node) {
    return fused<schema::SubOptions>(node, kBinaryEntry<Binary::Sub>(node));
  });
  table.add("MUL", [](Node &node) -> EdgeValues {
    if (givesComplex(node))
      return {node.complex(0) * node.complex(1)};
    return {fused<schema::MulOptions>(node, kBinaryEntry<Binary::Mul>(node))};
  });
  table.add("DIV", [](Node &node) {
    Tensor x = node.input(0);
    return fused<schema::DivOptions>(node, x / checkedDivisor(x, node.input(1)));
  });
  table.add("FLOOR_DIV", kFormulaEntry<floorDivide>);
  table.add("FLOOR_MOD", kFormulaEntry<floorModulo>);
  table.add("POW", kFormulaEntry<checkedPow>);
  table.add("MAXIMUM", kBinaryEntry<Binary::Max>);
  table.add("MINIMUM", kBinaryEntry<Binary::Min>);
  table.add("ATAN2", kBinaryEntry<Binary::Atan2>);
  table.add("SQUARED_DIFFERENCE",
            [](Node &node) { return square(kBinaryEntry<Binary::Sub>(node)); });
  table.add("ADD_N", [](Node &node) {
    Tensors terms = node.inputs(0, node.numInputs());
    return std::accumulate(terms.begin() + 1, terms.end(), terms.front());
  });
}

static void addLogic(Table &table) {
  table.add("EQUAL", kComparisonEntry<Comparison::Eq>);
  table.add("NOT_EQUAL", kComparisonEntry<Comparison::Ne>);
  table.add("LESS", kComparisonEntry<Comparison::Lt>);
  table.add("LESS_EQUAL", kComparisonEntry<Comparison::Le>);
  table.add("GREATER", kComparisonEntry<Comparison::Gt>);
  table.add("GREATER_EQUAL", kComparisonEntry<Comparison::Ge>);
  table.add("LOGICAL_NOT", kUnaryEntry<Unary::Not>);
  table.add("LOGICAL_AND", kBinaryEntry<Binary::And>);
  table.add("LOGICAL_OR", kBinaryEntry<Binary::Or>);
  table.add("BITWISE_XOR", kBinaryEntry<Binary::Xor>);
  table.add("RIGHT_SHIFT", kBinaryEntry<Binary::Shr>);
  table.add("SELECT SELECT_V2", [](Node &node) {
    Tensor condition = node.input(0), x = node.input(1);
    if (node.op() == "SELECT" && condition.rank() == 1 && x.rank() > 1)
      condition = alongAxis(condition, x, 0);
    return select(condition, x, node.input(2));
  });
}

static void addActivations(Table &table) {
  table.add("RELU", applyClamp<ActivationFunctionType::RELU>);
  table.add("RELU6", applyClamp<ActivationFunctionType::RELU6>);
  table.add("RELU_N1_TO_1", applyClamp<ActivationFunctionType::RELU_N1_TO_1>);
  table.add("RELU_0_TO_1", [](Node &node) { return clamp(node.input(0), 0, 1); });
  table.add("LEAKY_RELU", [](Node &node) {
    return leakyRelu(node.input(0), node.options<schema::LeakyReluOptions>().alpha());
  });
  table.add("PRELU", kFormulaEntry<prelu>);
  table.add("ELU", [](Node &node) { return activation(Activation::Elu, node.input(0)); });
  table.add("GELU", [](Node &node) {
    Tensor x = node.input(0);
    return node.options<schema::GeluOptions>().approximate() ? approximateGelu(x) : gelu(x);
  });
  table.add("HARD_SWISH", [](Node &node) { return hardSwish(node.input(0)); });
  table.add("LOGISTIC", kUnaryEntry<Unary::Sigmoid>);
  table.add("TANH", kUnaryEntry<Unary::Tanh>);
  table.add("SOFTMAX", [](Node &node) {
    float beta = node.options<schema::SoftmaxOptions>().beta();
    return softmax(beta == 1 ? node.input(0) : node.input(0) * beta);
  });
  table.add("LOG_SOFTMAX", [](Node &node) { return logSoftmax(node.input(0)); });
}

/// It takes no notice of quantisation.
static EdgeValues castEntry(Node &node) {
  auto convert = [&](Tensor x) { return cast(x, node.outputType()); };
  if (givesComplex(node))
    return {eachPart(node.complex(0), convert)};
  bool isComplex = std::holds_alternative<Complex>(node.value(0));
  return {convert(isComplex ? node.complex(0).real : node.stored(0))};
}

static Tensor fakeQuant(Node &node) {
  const auto &options = node.options<schema::FakeQuantOptions>();
  Tensor x = node.input(0);
  if (!node.require(options.num_bits() >= 2 && options.num_bits() <= 16, "needs 2 to 16 bits"))
    return x;
  return fakeQuantize(x, {x.scalar(options.min()), x.scalar(options.max())},
                      Levels(options.num_bits(), /*isSigned=*/false, options.narrow_range()));
}

static void addConversions(Table &table) {
  table.add("CAST", castEntry);
  table.add("BITCAST", [](Node &node) { return reinterpret(node.stored(0), node.outputType()); });
  table.add("DEQUANTIZE", [](Node &node) {
    Tensor x = node.real(0);
    return isFloat(x.dtype()) ? cast(x, node.outputType()) : x;
  });
  // The node's boundary does the work of these.
  table.add("QUANTIZE", [](Node &node) { return node.real(0); });
  table.add("DENSIFY", [](Node &node) { return node.stored(0); });
  table.add("FAKE_QUANT", fakeQuant);
}

void addMath(Table &table) {
  addFunctions(table);
  addArithmetic(table);
  addLogic(table);
  addActivations(table);
  addConversions(table);
}

} // namespace ingot::tflite
