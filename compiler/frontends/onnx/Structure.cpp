#include "compiler/frontends/onnx/Structure.h"

#include "compiler/files/Diagnostics.h"

#include <queue>

using namespace llvm;

namespace ingot::onnx {

StringRef normalDomain(StringRef domain) { return domain == "ai.onnx" ? "" : domain; }

std::string qualifiedOp(const proto::NodeProto &node) {
  return normalDomain(node.domain()).empty() ? node.op_type()
                                             : node.domain() + "." + node.op_type();
}

SmallVector<const proto::GraphProto *, 2> graphsIn(const proto::NodeProto &node) {
  SmallVector<const proto::GraphProto *, 2> graphs;
  for (const proto::AttributeProto &attribute : node.attribute())
    if (attribute.has_g())
      graphs.push_back(&attribute.g());
  return graphs;
}

SmallVector<proto::GraphProto *, 2> graphsIn(proto::NodeProto &node) {
  return map_to_vector<2>(graphsIn(std::as_const(node)), [](const proto::GraphProto *graph) {
    return const_cast<proto::GraphProto *>(graph);
  });
}

static SmallVector<StringRef> initializersOf(const proto::GraphProto &graph) {
  SmallVector<StringRef> names;
  for (const proto::TensorProto &tensor : graph.initializer())
    names.push_back(tensor.name());
  for (const proto::SparseTensorProto &tensor : graph.sparse_initializer())
    names.push_back(tensor.values().name());
  return names;
}

SmallVector<const proto::ValueInfoProto *> realInputsOf(const proto::GraphProto &graph) {
  DenseSet<StringRef> initializers(from_range, initializersOf(graph));
  SmallVector<const proto::ValueInfoProto *> inputs;
  for (const proto::ValueInfoProto &input : graph.input())
    if (!initializers.contains(input.name()))
      inputs.push_back(&input);
  return inputs;
}

/// With any repeats.
static SmallVector<StringRef> namesDefinedIn(const proto::GraphProto &graph) {
  SmallVector<StringRef> names = initializersOf(graph);
  for (const proto::ValueInfoProto *input : realInputsOf(graph))
    names.push_back(input->name());
  for (const proto::NodeProto &node : graph.node())
    copy_if(node.output(), std::back_inserter(names), [](StringRef name) { return !name.empty(); });
  return names;
}

/// What a graph uses, but does not define.
static SmallVector<StringRef> freeNamesOf(const proto::GraphProto &graph) {
  SetVector<StringRef> used;
  for (const proto::NodeProto &node : graph.node())
    used.insert_range(namesUsedBy(node));
  for (const proto::ValueInfoProto &output : graph.output())
    used.insert(output.name());
  DenseSet<StringRef> defined(from_range, namesDefinedIn(graph));
  return filter_to_vector(used, [&](StringRef name) { return !defined.contains(name); });
}

SmallVector<StringRef> namesUsedBy(const proto::NodeProto &node) {
  SmallVector<StringRef> names;
  copy_if(node.input(), std::back_inserter(names), [](StringRef name) { return !name.empty(); });
  for (const proto::GraphProto *graph : graphsIn(node))
    append_range(names, freeNamesOf(*graph));
  return names;
}

std::string takeName(StringRef name, StringSet<> &taken) {
  std::string unique = name.str();
  // Counting from the number of names finds a free one at once, however often a name repeats.
  for (size_t number = taken.size(); !taken.insert(unique).second; ++number)
    unique = (name + "_" + Twine(number)).str();
  return unique;
}

/// Nodes that are in order already stay as they are.
static Error sortNodes(proto::GraphProto &graph) {
  auto &nodes = *graph.mutable_node();
  DenseMap<StringRef, int> producers;
  for (int index : seq(nodes.size()))
    for (const std::string &output : nodes[index].output())
      producers[output] = index;

  std::vector<SmallVector<int, 2>> users(nodes.size());
  std::vector<int> numMissing(nodes.size());
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int index : seq(nodes.size())) {
    for (StringRef name : namesUsedBy(nodes[index])) {
      if (auto producer = producers.find(name); producer != producers.end()) {
        users[producer->second].push_back(index);
        ++numMissing[index];
      }
    }
    if (numMissing[index] == 0)
      ready.push(index);
  }

  std::vector<proto::NodeProto *> sorted;
  while (!ready.empty()) {
    int index = ready.top();
    ready.pop();
    sorted.push_back(&nodes[index]);
    for (int user : users[index])
      if (--numMissing[user] == 0)
        ready.push(user);
  }
  for (auto [node, count] : zip_equal(nodes, numMissing))
    if (count > 0)
      return makeError("the graph has a cycle, which '" + node.name() + "' depends on");
  copy(sorted, nodes.pointer_begin());
  return Error::success();
}

static Error normalize(proto::GraphProto &graph, StringSet<> &nodeNames) {
  DenseSet<StringRef> tensors;
  for (StringRef name : namesDefinedIn(graph))
    if (!tensors.insert(name).second)
      return makeError("the graph defines '" + name + "' twice");
  // Inputs and initializers are nodes too, to all but ONNX.
  nodeNames.insert_range(initializersOf(graph));
  for (const proto::ValueInfoProto &input : graph.input())
    nodeNames.insert(input.name());

  for (proto::NodeProto &node : *graph.mutable_node()) {
    auto output = find_if(node.output(), [](StringRef name) { return !name.empty(); });
    const std::string &fallback = output != node.output().end() ? *output : node.op_type();
    node.set_name(takeName(node.name().empty() ? fallback : node.name(), nodeNames));
    for (proto::GraphProto *inner : graphsIn(node))
      if (Error error = normalize(*inner, nodeNames))
        return error;
  }
  return sortNodes(graph);
}

Error normalize(proto::GraphProto &graph) {
  StringSet<> nodeNames;
  if (Error error = normalize(graph, nodeNames))
    return error;
  SmallVector<StringRef> undefined = freeNamesOf(graph);
  return undefined.empty()
             ? Error::success()
             : makeError("the graph uses '" + undefined.front() + "', which nothing in it defines");
}

} // namespace ingot::onnx
