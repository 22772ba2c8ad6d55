#include "compiler/frontends/onnx/EqualParameters.h"

#include "compiler/frontends/onnx/Types.h"

#include "llvm/ADT/StringMap.h"

using llvm::StringRef;

namespace ingot::onnx {

/// A tied parameter has one name, so a second name means a second parameter. But a name such as
/// "onnx::MatMul_7" is made up for each use of a folded one, and then only a fill is a coincidence.
static bool isAnotherParameter(StringRef name, const proto::TensorProto &original) {
  std::optional<DType> dtype = toDType(original.data_type());
  if (!dtype || !isFloat(*dtype))
    return false;
  StringRef bytes = original.raw_data();
  bool isFill = !bytes.empty() && bytes.starts_with(bytes.substr(bytesOf(*dtype)));
  return isFill || !name.contains("::");
}

void separateEqualParameters(proto::ModelProto &model) {
  if (model.producer_name() != "pytorch")
    return;
  proto::GraphProto &graph = *model.mutable_graph();
  llvm::StringMap<const proto::TensorProto *> initializers;
  for (const proto::TensorProto &tensor : graph.initializer())
    initializers[tensor.name()] = &tensor;

  google::protobuf::RepeatedPtrField<proto::NodeProto> others;
  for (proto::NodeProto &node : *graph.mutable_node()) {
    // Unlike the network's own nodes, these are named after no module.
    bool isAlias = node.op_type() == "Identity" && node.name().starts_with("Identity_") &&
                   node.input_size() == 1 && node.output_size() == 1;
    const proto::TensorProto *original = isAlias ? initializers.lookup(node.input(0)) : nullptr;
    if (original && isAnotherParameter(node.output(0), *original))
      (*graph.add_initializer() = *original).set_name(node.output(0));
    else
      others.Add(std::move(node));
  }
  graph.mutable_node()->Swap(&others);
}

} // namespace ingot::onnx
