#include "compiler/frontends/onnx/Outline.h"

#include "compiler/frontends/onnx/Structure.h"
#include "compiler/frontends/onnx/Tensors.h"
#include "compiler/frontends/onnx/Types.h"
#include "compiler/frontends/onnx/ops/Table.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace ingot::onnx {

template <typename TensorProto>
void Outline::makeConstant(GraphNode &node, const TensorProto &tensor) const {
  node.declaredType = [&tensor](int) { return typeOf(tensor); };
  node.read = [&tensor, &path = file.path] { return toArray(tensor, path); };
  if (!typeOf(tensor).dtype)
    node.support = GraphNode::Support::UnsupportedTypes;
}

void Outline::classify(GraphNode &node, const proto::NodeProto &definition) const {
  if (!opTable().contains(node.op))
    node.support = GraphNode::Support::UnsupportedOp;
  if (node.op == "Constant" && definition.attribute_size() == 1 &&
      definition.attribute(0).has_t()) {
    node.role = NodeRole::Constant;
    makeConstant(node, definition.attribute(0).t());
  }
}

NodeOrigin Outline::originOf(const proto::NodeProto &node) {
  return {node.name(), ops.insert(qualifiedOp(node)).first->getKey(), file.path};
}

void Outline::addInnerNodes(const proto::NodeProto &definition, GraphNode &owner,
                            StringMap<GraphTensor> &visible) {
  for (const proto::GraphProto *inner : graphsIn(definition)) {
    for (const proto::NodeProto &own : inner->node()) {
      GraphNode &node = graph.innerNodes.emplace_back(GraphNode{originOf(own)});
      definitions[&node] = &own;
      classify(node, own);
      for (StringRef name : own.input())
        if (!name.empty())
          node.inputs.push_back(visible.lookup(name));
      owner.inside.push_back(&node);
      addInnerNodes(own, owner, visible);
      for (auto [output, name] : enumerate(own.output()))
        visible[name] = {&node, static_cast<int>(output)};
    }
  }
}

void Outline::addNode(const proto::NodeProto &definition) {
  NodeOrigin origin = originOf(definition);
  NodeRole role = StringSwitch<NodeRole>(origin.op)
                      .Case("Constant", NodeRole::Constant)
                      .Case("Identity", NodeRole::Identity)
                      .Case("Reshape", NodeRole::Reshape)
                      .Default(NodeRole::Other);
  GraphNode &node = graph.add(origin, role, to_vector_of<StringRef>(definition.output()));
  definitions[&node] = &definition;
  StringMap<GraphTensor> visible;
  for (StringRef name : namesUsedBy(definition))
    visible[name] = node.inputs.emplace_back(*graph.find(name));
  node.declaredType = [this, &node](int output) {
    const proto::ValueInfoProto *declared = declarationOf(GraphTensor{&node, output}.name());
    return declared ? toPartialType(declared->type()) : PartialType();
  };
  classify(node, definition);
  addInnerNodes(definition, node, visible);
}

Outline::Outline(const File &file, Model &model) : file(file), graph(model.graph) {
  const proto::GraphProto &main = file.model.graph();
  for (const auto *list : {&main.value_info(), &main.output(), &main.input()})
    for (const proto::ValueInfoProto &value : *list)
      declarations[value.name()] = &value;

  Signature &signature = model.signatures[""];
  auto addSource = [&](StringRef name, StringRef op, NodeRole role) -> GraphNode & {
    return graph.add({name, op, file.path}, role, name);
  };
  for (const proto::ValueInfoProto *input : realInputsOf(main)) {
    addSource(input->name(), kInputOp, NodeRole::Input).declaredType = [input](int) {
      return toPartialType(input->type());
    };
    signature.inputs.emplace_back(input->name(), input->name());
  }
  for (const proto::TensorProto &tensor : main.initializer())
    makeConstant(addSource(tensor.name(), kInitializerOp, NodeRole::Constant), tensor);
  for (const proto::SparseTensorProto &tensor : main.sparse_initializer())
    makeConstant(addSource(tensor.values().name(), kInitializerOp, NodeRole::Constant), tensor);
  for (const proto::NodeProto &node : main.node())
    addNode(node);
  for (const proto::ValueInfoProto &output : main.output())
    signature.outputs.emplace_back(output.name(), output.name());
  graph.numFunctions = file.numFunctions;
}

} // namespace ingot::onnx
