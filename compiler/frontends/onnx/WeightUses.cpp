#include "compiler/frontends/onnx/WeightUses.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace ingot::onnx {

using Use = OrderedModel::Use;

static Use useOfInput(StringRef op, size_t input) {
  auto weightsAt = [&](std::initializer_list<size_t> positions) {
    return is_contained(positions, input) ? Use::Weights : Use::Other;
  };
  return StringSwitch<Use>(op)
      .Cases({"Add", "Mul", "MatMul", "Gemm", "Einsum", "Sum", "FusedMatMul", "FusedGemm"},
             Use::Weights)
      .Cases({"Conv", "ConvTranspose", "FusedConv", "PRelu", "BiasGelu", "FastGelu"},
             weightsAt({1, 2}))
      .Cases({"BatchNormalization", "InstanceNormalization", "GroupNormalization"},
             weightsAt({1, 2}))
      .Cases({"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization"},
             weightsAt({1, 2}))
      .Cases({"SkipLayerNormalization", "SkipSimplifiedLayerNormalization"}, weightsAt({2, 3, 4}))
      .Case("EmbedLayerNormalization", weightsAt({2, 3, 4, 5, 6}))
      .Case("Attention", weightsAt({1, 2}))
      .Case("MultiHeadAttention", weightsAt({3}))
      .Case("DeformConv", weightsAt({1, 3}))
      .Cases({"RNN", "GRU", "LSTM"}, weightsAt({1, 2, 3, 7}))
      .Case("Gather", weightsAt({0}))
      .Case("MatMulNBits", weightsAt({5}))
      .Case("MatMulIntegerToFloat", weightsAt({6}))
      .Case("DynamicQuantizeMatMul", input == 0 ? Use::Rounded : weightsAt({4}))
      .Cases({"QuantizeLinear", "DynamicQuantizeLinear", "DynamicQuantizeLSTM"}, Use::Rounded)
      .Cases({"Identity", "Cast", "Transpose", "Reshape", "Flatten", "Squeeze", "Unsqueeze"},
             Use::PassedOn)
      .Cases({"Slice", "Split", "Concat", "Expand", "Tile"}, Use::PassedOn)
      .Default(Use::Other);
}

Use findUse(const proto::NodeProto &node, size_t input) {
  for (auto [position, name] : enumerate(node.input()))
    if (!name.empty() && input-- == 0)
      return useOfInput(node.op_type(), position);
  return Use::Other;
}

} // namespace ingot::onnx
