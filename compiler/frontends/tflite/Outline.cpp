#include "compiler/frontends/tflite/Outline.h"

#include "compiler/frontends/tflite/Tensors.h"
#include "compiler/frontends/tflite/ops/Table.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::ArrayRef;
using llvm::StringRef;

namespace ingot::tflite {

static NodeRole roleOf(const FileTensor &source) {
  if (source.isComputed)
    return NodeRole::Input;
  return source.isState() ? NodeRole::Variable : NodeRole::Constant;
}

NodeOrigin Outline::originOf(const FileTensor &source) const {
  return {source.name,
          source.isComputed  ? "INPUT"
          : source.isState() ? "STATE"
                             : "CONSTANT",
          file.path};
}

static void describeSource(GraphNode &node, const FileTensor &source) {
  PartialType type = declaredTypeOf(source);
  // The format has no names for open sizes, so `--size` takes the usual ones.
  if (!isFullyKnown(type.shape))
    type.sizeNames = nameOpenSizes(type);
  node.declaredType = [type](int) { return type; };
  // A shape without axes stands for an unknown one too.
  node.shapeIsHint = type.shape->empty() && !source.stored->has_rank();
  if (!source.isComputed && type.dtype)
    node.read = [&source] { return readTensor(source); };
  if (!type.dtype && !partTypeOf(source))
    node.support = GraphNode::Support::UnsupportedTypes;
}

static void describeOperator(GraphNode &node, const FileNode &definition) {
  if (!opTable().contains(node.op))
    node.support = GraphNode::Support::UnsupportedOp;
  node.declaredType = [&outputs = definition.outputs](int output) {
    return output < std::ssize(outputs) ? declaredTypeOf(*outputs[output]) : PartialType();
  };
  node.mayBeResult = !definition.outputs.empty();
}

GraphTensor Outline::findOrAdd(const FileTensor &tensor) {
  auto [found, isNew] = tensors.try_emplace(&tensor);
  if (isNew) {
    GraphNode &node = graph.add(originOf(tensor), roleOf(tensor), StringRef(tensor.name));
    describeSource(node, tensor);
    definitions.push_back({.subgraph = tensor.subgraph, .source = &tensor});
    found->second = {&node};
  }
  return found->second;
}

ArrayRef<const GraphNode *> Outline::nodesInside(const Subgraph &subgraph) {
  if (innerNodes.contains(&subgraph))
    return innerNodes[&subgraph];
  llvm::SetVector<const GraphNode *, std::vector<const GraphNode *>> inside;
  for (const FileTensor &tensor : subgraph.tensors)
    if (!tensor.isComputed && !tensor.data.empty() && !tensors.contains(&tensor))
      describeSource(graph.innerNodes.emplace_back(GraphNode{originOf(tensor), roleOf(tensor)}),
                     tensor);
  llvm::DenseMap<const FileTensor *, GraphTensor> computed;
  for (const FileNode &definition : subgraph.nodes) {
    GraphNode &node = graph.innerNodes.emplace_back(GraphNode{file.originOf(definition)});
    describeOperator(node, definition);
    for (const FileTensor *input : definition.inputs)
      if (input)
        node.inputs.push_back((input->isComputed ? computed : tensors).lookup(input));
    for (auto [index, output] : llvm::enumerate(definition.outputs))
      computed[output] = {&node, static_cast<int>(index)};
    inside.insert(&node);
    for (const Subgraph *callee : definition.callees)
      inside.insert_range(nodesInside(*callee));
  }
  ++graph.numFunctions;
  return innerNodes[&subgraph] = inside.takeVector();
}

static void findCaptures(const FileNode &node, llvm::SetVector<const FileTensor *> &captures) {
  // A first value stays a constant, and LiteRT may run a kernel in place of a decomposition.
  if (node.op == "CALL_ONCE" || node.op == "STABLEHLO_COMPOSITE")
    return;
  for (const Subgraph *callee : node.callees) {
    for (const FileNode &inner : callee->nodes) {
      for (const FileTensor *input : inner.inputs)
        if (input && roleOf(*input) == NodeRole::Constant &&
            isFloat(dtypeOf(*input).value_or(DType::Bool)))
          captures.insert(input);
      findCaptures(inner, captures);
    }
  }
}

void Outline::addNode(const Subgraph &subgraph, const FileNode &definition) {
  llvm::SetVector<const FileTensor *> found;
  findCaptures(definition, found);
  FileTensors captures(found.getArrayRef());
  llvm::SmallVector<GraphTensor, 2> inputs;
  for (const FileTensor *input : llvm::concat<const FileTensor *const>(definition.inputs, captures))
    if (input)
      inputs.push_back(findOrAdd(*input));
  auto outputNames = llvm::map_to_vector(
      definition.outputs, [](const FileTensor *output) { return StringRef(output->name); });
  NodeRole role = llvm::StringSwitch<NodeRole>(definition.op)
                      .Case("RESHAPE", inputs.size() == 2 ? NodeRole::Reshape : NodeRole::Other)
                      .Cases({"TRANSPOSE_CONV", "CONV_3D_TRANSPOSE"}, NodeRole::TakesSizes)
                      .Default(NodeRole::Other);
  GraphNode &node = graph.add(file.originOf(definition), role, outputNames);
  node.inputs = inputs;
  describeOperator(node, definition);
  for (auto [index, output] : llvm::enumerate(definition.outputs))
    tensors[output] = {&node, static_cast<int>(index)};
  for (const Subgraph *callee : definition.callees)
    llvm::append_range(node.inside, nodesInside(*callee));

  VariableUses &uses = definitions
                           .emplace_back(Definition{
                               .subgraph = &subgraph, .node = &definition, .captures = captures})
                           .uses;
  uses.add(definition);
  if (definition.op == "CALL_ONCE")
    initializers[&subgraph].push_back(&node);
  else if (!uses.read.empty() || !uses.written.empty())
    node.controls = initializers.lookup(&subgraph);
}

Outline::Outline(const File &file, Model &model) : file(file), graph(model.graph) {
  for (const Subgraph &subgraph : file.subgraphs) {
    if (!subgraph.isEntry)
      continue;
    for (const FileTensor *input : subgraph.inputs)
      findOrAdd(*input);
    for (const FileNode &node : subgraph.nodes)
      addNode(subgraph, node);
    for (const FileTensor *output : subgraph.outputs)
      findOrAdd(*output);
  }
  model.signatures = file.signatures;
  if (!file.signatures.empty())
    return;
  Signature &signature = model.signatures["main"];
  for (const FileTensor *input : file.subgraphs.front().inputs)
    signature.inputs.emplace_back(input->name, input->name);
  const FileTensors &outputs = file.subgraphs.front().outputs;
  for (const FileTensor *output : llvm::SetVector<const FileTensor *>(llvm::from_range, outputs))
    signature.outputs.emplace_back(output->name, output->name);
}

/// The nodes that need an input which is not fed.
static llvm::DenseSet<const GraphNode *> findCutOff(const Graph &graph, ArrayRef<FedTensor> feeds) {
  std::set<GraphTensor> fed;
  for (const FedTensor &feed : feeds)
    fed.insert(feed.tensor);
  llvm::DenseSet<const GraphNode *> cutOff;
  for (const GraphNode &node : graph.nodes)
    if (node.role == NodeRole::Input || llvm::any_of(node.inputs, [&](GraphTensor input) {
          return !fed.contains(input) && cutOff.contains(input.node);
        }))
      cutOff.insert(&node);
  return cutOff;
}

std::vector<NamedTensor> Outline::findWriters(const ResolvedSelection &selected,
                                              ArrayRef<NamedTensor> results) const {
  // For each subgraph that has a result, whether one is among its outputs.
  llvm::DenseMap<const Subgraph *, bool> isWhole;
  for (const NamedTensor &result : results) {
    const Subgraph *subgraph = definitionOf(*result.tensor.node).subgraph;
    isWhole[subgraph] |= llvm::any_of(subgraph->outputs, [&](const FileTensor *output) {
      return tensors.lookup(output) == result.tensor;
    });
  }
  llvm::DenseSet<const GraphNode *> cutOff = findCutOff(graph, selected.feeds);
  Dependencies needed({.feeds = selected.feeds, .fetches = results.vec()});
  std::vector<NamedTensor> writers;
  // A writer may itself read further variables.
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    VariableUses uses;
    for (const GraphNode &node : graph.nodes)
      if (const Definition &own = definitionOf(node);
          !own.uses.read.empty() && needed.contains(&node))
        uses.add(*own.node);
    for (const GraphNode &node : graph.nodes) {
      const Definition &own = definitionOf(node);
      if (own.uses.written.empty() || needed.contains(&node) || !isWhole.contains(own.subgraph))
        continue;
      if (own.uses.written.overlaps(uses.read) ||
          (isWhole.at(own.subgraph) && !cutOff.contains(&node))) {
        needed.add({&node});
        writers.push_back({node.name.str(), {&node}});
        hasGrown = true;
      }
    }
  }
  return writers;
}

} // namespace ingot::tflite
