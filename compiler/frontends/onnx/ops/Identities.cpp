// Ops that give what they hold, or what they are given.

#include "compiler/frontends/onnx/ops/Table.h"

namespace ingot::onnx {

static Array constantValue(Node &node) {
  if (node.has("value_float"))
    return Array::fromDoubles(DType::F32, {}, node.floatAttr("value_float"));
  if (node.has("value_int"))
    return Array::fromInts(DType::I64, {}, node.intAttr("value_int"));
  if (node.has("value_floats")) {
    llvm::SmallVector<double> values = node.floatsAttr("value_floats");
    return Array::fromDoubles(DType::F32, std::ssize(values), values);
  }
  if (node.has("value_ints")) {
    IntVector values = node.intsAttr("value_ints");
    return Array::fromInts(DType::I64, std::ssize(values), values);
  }
  node.require(!node.has("value_string") && !node.has("value_strings"),
               "holds strings, which are not supported");
  return node.tensorAttr(node.has("sparse_value") ? "sparse_value" : "value");
}

void addIdentities(Table &table) {
  table.add("Constant", [](Node &node) { return node.builder.constant(constantValue(node)); });
  table.add("Identity", [](Node &node) { return EdgeValues{node.value(0)}; });
}

} // namespace ingot::onnx
