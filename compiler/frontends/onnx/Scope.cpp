#include "compiler/frontends/onnx/Scope.h"

#include "compiler/frontends/onnx/PackedTensors.h"
#include "compiler/frontends/onnx/Structure.h"
#include "compiler/frontends/onnx/Tensors.h"
#include "compiler/frontends/onnx/Types.h"
#include "compiler/frontends/onnx/ops/Table.h"

using namespace mlir;

namespace ingot::onnx {

EdgeValue Scope::lookUp(StringRef name) const {
  for (const Scope *scope = this; scope && !name.empty(); scope = scope->parent)
    if (auto found = scope->values.find(name); found != scope->values.end())
      return found->second;
  return Omitted();
}

EdgeValues Scope::importNode(const proto::NodeProto &definition) const {
  Node node(definition, *this, llvm::map_to_vector<1>(definition.input(), [&](StringRef name) {
              return lookUp(name);
            }));
  std::string op = qualifiedOp(definition);
  for (auto [index, name] : llvm::enumerate(definition.input()))
    node.require(!file.packedBits.contains(name) ||
                     takesPackedTensor(definition, static_cast<int64_t>(index)),
                 "cannot take '" + name + "', which has fewer than 8 bits");
  EdgeValues outputs;
  if (node.require(opTable().contains(op), "has an op that is not supported") &&
      node.require(node.opset() > 0, "is of a domain that the model does not import"))
    outputs = opTable().build(op, node);
  node.rejectUnreadAttrs();
  for (int64_t index = std::ssize(outputs); index < node.numOutputs(); ++index)
    node.require(!node.wantsOutput(index), "has no output " + Twine(index));
  outputs.resize(node.numOutputs());
  return outputs;
}

int64_t Subgraph::numInputs() const { return std::ssize(realInputsOf(definition)); }

int64_t Subgraph::numOutputs() const { return definition.output_size(); }

PartialType Subgraph::declaredInputType(int64_t index) const {
  return toPartialType(realInputsOf(definition)[index]->type());
}

/// Builds what a graph's outputs depend on, and defines it in `scope`.
static void importNeeded(const proto::GraphProto &graph, Scope &scope) {
  DenseSet<StringRef> needed;
  for (const proto::ValueInfoProto &output : graph.output())
    needed.insert(output.name());
  std::vector<const proto::NodeProto *> nodes;
  for (const proto::NodeProto &node : llvm::reverse(graph.node())) {
    if (llvm::none_of(node.output(), [&](StringRef name) { return needed.contains(name); }))
      continue;
    needed.insert_range(namesUsedBy(node));
    nodes.push_back(&node);
  }

  Builder &builder = scope.context.function.builder;
  auto visit = [&](StringRef name, StringRef op) {
    builder.setLoc(nodeLocation(builder.getContext(), {name, op, scope.file.path}));
  };
  auto addInitializer = [&](StringRef name, const auto &tensor) {
    if (!needed.contains(name))
      return;
    visit(name, kInitializerOp);
    scope.define(name, importConstant(builder, toArray(tensor, scope.file.path)));
  };
  for (const proto::TensorProto &tensor : graph.initializer())
    addInitializer(tensor.name(), tensor);
  for (const proto::SparseTensorProto &tensor : graph.sparse_initializer())
    addInitializer(tensor.values().name(), tensor);
  for (const proto::NodeProto *node : llvm::reverse(nodes)) {
    if (builder.failed())
      return;
    visit(node->name(), qualifiedOp(*node));
    for (auto [name, value] : llvm::zip_equal(node->output(), scope.importNode(*node)))
      scope.define(name, value);
  }
}

EdgeValues Subgraph::build(ArrayRef<EdgeValue> inputs) const {
  Builder &builder = outer.context.function.builder;
  Scope scope(outer.file, outer.context, &outer);
  if (std::ssize(inputs) != numInputs())
    builder.fail("has a graph that takes " + Twine(numInputs()) + " inputs, not " +
                 Twine(inputs.size()));
  for (auto [input, value] : llvm::zip(realInputsOf(definition), inputs))
    scope.define(input->name(), value);
  Location owner = builder.getLoc();
  importNeeded(definition, scope);
  builder.setLoc(owner);
  return llvm::map_to_vector<1>(definition.output(), [&](const proto::ValueInfoProto &output) {
    if (outer.file.packedBits.contains(output.name()))
      builder.fail("cannot give '" + output.name() + "', which has fewer than 8 bits");
    return builder.failed() ? builder.wrap(Value()) : scope.lookUp(output.name());
  });
}

} // namespace ingot::onnx
