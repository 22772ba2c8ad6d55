#include "compiler/frontends/onnx/PackedTensors.h"

#include "compiler/frontends/onnx/Structure.h"
#include "compiler/frontends/onnx/Types.h"

using llvm::is_contained;
using llvm::StringRef;

namespace ingot::onnx {

/// Whether the result has elements of the first input.
static bool onlyMoves(StringRef op) {
  return is_contained(
      {"Flatten", "Gather", "Identity", "Reshape", "Slice", "Squeeze", "Transpose", "Unsqueeze"},
      op);
}

static void addPackedTensors(const proto::GraphProto &graph, llvm::StringMap<int64_t> &found) {
  auto declare = [&](StringRef name, int64_t elementType) {
    if (std::optional<PackedType> type = toPackedType(elementType))
      found[name] = type->bits;
  };
  for (const proto::TensorProto &tensor : graph.initializer())
    declare(tensor.name(), tensor.data_type());
  for (const proto::SparseTensorProto &tensor : graph.sparse_initializer())
    declare(tensor.values().name(), tensor.values().data_type());
  for (const proto::NodeProto &node : graph.node()) {
    for (const proto::GraphProto *inner : graphsIn(node))
      addPackedTensors(*inner, found);
    if (node.output().empty())
      continue;
    bool quantizes = node.op_type() == "QuantizeLinear";
    for (const proto::AttributeProto &attribute : node.attribute())
      declare(node.output(0), quantizes && attribute.name() == "output_dtype"
                                  ? attribute.i()
                                  : attribute.t().data_type());
    int like = quantizes ? 2 : 0;
    if ((quantizes || onlyMoves(node.op_type())) && like < node.input_size())
      if (int64_t bits = found.lookup(node.input(like)))
        found[node.output(0)] = bits;
  }
}

llvm::StringMap<int64_t> findPackedTensors(const proto::GraphProto &graph) {
  llvm::StringMap<int64_t> found;
  addPackedTensors(graph, found);
  return found;
}

bool takesPackedTensor(const proto::NodeProto &node, int64_t input) {
  StringRef op = node.op_type();
  return is_contained({"DequantizeLinear", "GatherBlockQuantized", "QuantizeLinear"}, op) ||
         (input == 0 && (onlyMoves(op) || is_contained({"Cast", "CastLike", "Shape", "Size"}, op)));
}

} // namespace ingot::onnx
