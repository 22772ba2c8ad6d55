// Activation functions, and softmax with its relatives.

#include "compiler/frontends/onnx/ops/Activations.h"

#include "compiler/formulas/Activations.h"
#include "compiler/formulas/Common.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

namespace ingot::onnx {

template <Tensor (*Function)(Tensor)>
static Tensor plain(Tensor x, double /*alpha*/, double /*beta*/) {
  return Function(x);
}

template <Activation Function>
static Tensor plain(Tensor x, double /*alpha*/, double /*beta*/) {
  return activation(Function, x);
}

static Tensor softsign(Tensor x) { return x / (1 + abs(x)); }

constexpr auto kUsualAlpha = static_cast<float>(kSeluAlpha);
constexpr auto kUsualGamma = static_cast<float>(kSeluScale);

static Tensor selu(Tensor x, double alpha, double gamma) {
  return alpha == kUsualAlpha && gamma == kUsualGamma ? activation(Activation::Selu, x)
                                                      : gamma * elu(x, alpha);
}

static constexpr ActivationFunction kFunctions[] = {
    {"Relu", plain<Activation::Relu>},
    {"Sigmoid", plain<sigmoid>},
    {"Tanh", plain<tanh>},
    {"Softplus", plain<Activation::Softplus>},
    {"Softsign", plain<softsign>},
    {"HardSwish", plain<hardSwish>},
    {"Mish", plain<mish>},
    {"LeakyRelu", [](Tensor x, double alpha, double) { return leakyRelu(x, alpha); }, 0.01f},
    {"Elu", [](Tensor x, double alpha, double) { return elu(x, alpha); }, 1},
    {"Celu",
     [](Tensor x, double a, double) {
       return select(x > 0, x, a * unary(Unary::Expm1, minimum(x, 0) / a));
     },
     1},
    {"ThresholdedRelu", [](Tensor x, double alpha, double) { return select(x > alpha, x, 0); }, 1},
    {"Swish", [](Tensor x, double a, double) { return a == 1 ? swish(x) : x * sigmoid(a * x); }, 1},
    {"HardSigmoid", hardSigmoid, 0.2f, 0.5f},
    {"Affine", [](Tensor x, double alpha, double beta) { return alpha * x + beta; }, 1, 0},
    {"ScaledTanh", [](Tensor x, double alpha, double beta) { return alpha * tanh(beta * x); }, 1,
     1},
    {"ParametricSoftplus",
     [](Tensor x, double a, double b) { return a * activation(Activation::Softplus, b * x); }, 1,
     1},
    {"Selu", selu, kUsualAlpha, kUsualGamma},
};

const ActivationFunction &activationNamed(Node &node, llvm::StringRef name) {
  for (const ActivationFunction &function : kFunctions)
    if (function.name.equals_insensitive(name))
      return function;
  node.fail("has an unknown activation, '" + name + "'");
  return kFunctions[0];
}

/// Rounds a narrow float only once, at the end.
static Tensor applyWide(Tensor x, llvm::function_ref<Tensor(Tensor)> function) {
  return cast(function(widened(x)), x.dtype());
}

static Tensor activate(Node &node) {
  const ActivationFunction &function = activationNamed(node, node.op());
  double alpha = function.alpha ? node.floatAttr("alpha", function.alpha) : 0;
  llvm::StringRef second = node.op() == "Selu" ? "gamma" : "beta";
  double beta = function.beta ? node.floatAttr(second, function.beta) : 0;
  return applyWide(node.input(0), [&](Tensor x) { return function.apply(x, alpha, beta); });
}

static Tensor shrink(Node &node) {
  double bias = node.floatAttr("bias", 0), limit = node.floatAttr("lambd", 0.5);
  Tensor input = node.input(0), x = isFloat(input.dtype()) ? input : cast(input, DType::F64);
  return cast(select(x < -limit, x + bias, select(x > limit, x - bias, 0)), input.dtype());
}

/// Before opset 13, all the axes from `axis` on count as one.
template <Tensor (*AlongLast)(Tensor)>
static Tensor overAxis(Node &node) {
  Tensor x = node.input(0);
  int64_t axis = x.axis(node.intAttr("axis", node.opset() >= 13 ? -1 : 1));
  if (node.failed())
    return x;
  Dims before = x.shape().take_front(axis), rest = x.shape().drop_front(axis);
  if (node.opset() >= 13 || product(rest.drop_front()) == 1)
    return moveAxis(AlongLast(moveAxis(x, axis, -1)), -1, axis);
  return reshape(AlongLast(reshape(x, joined({before, product(rest)}))), x.shape());
}

void addActivations(Table &table) {
  table.add("Relu Sigmoid Softplus Softsign HardSwish Mish LeakyRelu Elu Celu ThresholdedRelu "
            "Swish HardSigmoid Tanh Selu Affine ScaledTanh ParametricSoftplus",
            activate);
  table.add("Shrink", shrink);
  table.add("PRelu", [](Node &node) {
    return prelu(node.input(0), broadcast(node.input(1), node.input(0).shape()));
  });
  table.add("Gelu", [](Node &node) {
    bool isExact = node.choice("approximate", {"none", "tanh"}) == "none";
    return applyWide(node.input(0), isExact ? gelu : approximateGelu);
  });
  table.add("com.microsoft.Gelu com.microsoft.BiasGelu",
            [](Node &node) { return applyWide(plusBias(node, node.input(0), 1), gelu); });
  table.add("com.microsoft.FastGelu", [](Node &node) {
    return applyWide(plusBias(node, node.input(0), 1), approximateGelu);
  });
  table.add("com.microsoft.QuickGelu", [](Node &node) {
    double alpha = node.floatAttr("alpha", 1.702f);
    return applyWide(node.input(0),
                     [&](Tensor x) { return activationNamed(node, "Swish").apply(x, alpha, 0); });
  });
  table.add("com.microsoft.BiasSplitGelu", [](Node &node) {
    Tensor x = plusBias(node, node.input(0), 1);
    Dim half = x.dim(-1) / 2;
    node.require(equal(2 * half, x.dim(-1)), "needs an even size along its last axis");
    return sliceAxis(x, -1, 0, half) * applyWide(sliceAxis(x, -1, half, half), gelu);
  });

  table.add("Softmax", overAxis<softmax>);
  table.add("LogSoftmax", overAxis<logSoftmax>);
  table.add("Hardmax", overAxis<hardmax>);
}

} // namespace ingot::onnx
