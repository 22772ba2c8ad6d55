// The products and convolutions that ONNX Runtime's optimiser fuses with their neighbours. They are
// spelt out again, for ingot's own fusion.

#include "compiler/formulas/Common.h"
#include "compiler/frontends/onnx/ops/Activations.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

using llvm::StringRef;

namespace ingot::onnx {

/// Applies the node's `activation`, if it has one. Parameters that are left out take its defaults.
static Tensor activated(Node &node, Tensor x, std::optional<double> alpha,
                        std::optional<double> beta) {
  StringRef name = node.stringAttr("activation");
  if (name.empty())
    return x;
  if (name == "Clip")
    return clamp(x, alpha.value_or(-INFINITY), beta.value_or(INFINITY));
  const ActivationFunction &function = activationNamed(node, name);
  return function.apply(x, alpha.value_or(function.alpha.value_or(0)),
                        beta.value_or(function.beta.value_or(0)));
}

static Tensor fusedConv(Node &node) {
  Tensor y = plusBias(node, convolve(node, imageInput(node, 0), node.input(1)), 2);
  if (node.hasInput(3))
    y = y + channelsLast(node.shaped(3, channelsFirst(y).shape(), "Z"));
  llvm::SmallVector<double> parameters = node.floatsAttr("activation_params");
  auto parameter = [&](size_t index) {
    return index < parameters.size() ? std::optional(parameters[index]) : std::nullopt;
  };
  return channelsFirst(activated(node, y, parameter(0), parameter(1)));
}

static Tensor fusedGemm(Node &node) {
  auto parameter = [&](StringRef name) {
    return node.has(name) ? std::optional(node.floatAttr(name)) : std::nullopt;
  };
  Tensor y = std::get<Tensor>(opTable().build("Gemm", node).front());
  return activated(
      node, y, parameter("activation_alpha"),
      parameter(node.has("activation_gamma") ? "activation_gamma" : "activation_beta"));
}

static Tensor fusedMatMul(Node &node) {
  auto operand = [&](int64_t index, StringRef swapsBatch, StringRef swaps) {
    Tensor x = node.input(index);
    if (node.flag(swapsBatch))
      x = moveAxis(x, 0, -2);
    bool isTransposed = node.flag(swaps);
    if (x.rank() == 1)
      return expandDims(x, index);
    return isTransposed ? transposed(x) : x;
  };
  Tensor y = matmul(operand(0, "transBatchA", "transA"), operand(1, "transBatchB", "transB"));
  if (node.input(0).rank() == 1)
    y = squeeze(y, -2);
  if (node.input(1).rank() == 1)
    y = squeeze(y, -1);
  return y * node.floatAttr("alpha", 1);
}

void addFused(Table &table) {
  table.add("com.microsoft.FusedConv", fusedConv);
  table.add("com.microsoft.FusedGemm", fusedGemm);
  table.add("com.microsoft.FusedMatMul com.microsoft.TransposeMatMul", fusedMatMul);
  table.add("com.microsoft.NhwcConv", [](Node &node) {
    return plusBias(node, convolve(node, node.input(0), channelsFirst(node.input(1))), 2);
  });
  table.add("com.microsoft.BiasAdd",
            [](Node &node) { return plusBias(node, node.input(0), 1) + node.input(2); });
}

} // namespace ingot::onnx
