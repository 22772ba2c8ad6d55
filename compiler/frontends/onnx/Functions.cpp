#include "compiler/frontends/onnx/Functions.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/onnx/Structure.h"

using namespace llvm;

namespace ingot::onnx {

namespace {

using Nodes = google::protobuf::RepeatedPtrField<proto::NodeProto>;

/// Fits the nodes of a function to one call.
class Binding {
public:
  Binding(const proto::FunctionProto &function, const proto::NodeProto &call, std::string prefix);

  void apply(proto::NodeProto &node) const;
  std::string rename(StringRef name) const;

private:
  void apply(proto::GraphProto &graph) const;

  std::string prefix;
  StringMap<StringRef> arguments;
  StringMap<const proto::AttributeProto *> attributes;
};

class Inliner {
public:
  explicit Inliner(const proto::ModelProto &model);

  Error run(proto::GraphProto &graph, int depth);

private:
  using Key = std::tuple<StringRef, StringRef, StringRef>;

  /// Appends `node` to `nodes`, or what it expands to.
  Error add(proto::NodeProto node, Nodes &nodes, int depth);

  /// Functions that call others twice grow exponentially, and one that calls itself has no end.
  static constexpr int kMaxDepth = 64;
  static constexpr size_t kMaxNodes = 1 << 20, kMaxBytes = size_t{1} << 30;

  std::map<Key, const proto::FunctionProto *> functions;
  StringSet<> calls;
  size_t numNodes = 0, numBytes = 0;
};

} // namespace

Binding::Binding(const proto::FunctionProto &function, const proto::NodeProto &call,
                 std::string prefix)
    : prefix(std::move(prefix)) {
  for (int index : seq(function.input_size()))
    arguments[function.input(index)] =
        index < call.input_size() ? StringRef(call.input(index)) : "";
  for (const auto *list : {&function.attribute_proto(), &call.attribute()})
    for (const proto::AttributeProto &attribute : *list)
      attributes[attribute.name()] = &attribute;
}

std::string Binding::rename(StringRef name) const {
  if (auto argument = arguments.find(name); argument != arguments.end())
    return argument->second.str();
  return name.empty() ? "" : prefix + name.str();
}

void Binding::apply(proto::GraphProto &graph) const {
  for (auto *list : {graph.mutable_input(), graph.mutable_output(), graph.mutable_value_info()})
    for (proto::ValueInfoProto &value : *list)
      value.set_name(rename(value.name()));
  for (proto::TensorProto &tensor : *graph.mutable_initializer())
    tensor.set_name(rename(tensor.name()));
  for (proto::SparseTensorProto &tensor : *graph.mutable_sparse_initializer())
    tensor.mutable_values()->set_name(rename(tensor.values().name()));
  for (proto::NodeProto &node : *graph.mutable_node())
    apply(node);
}

void Binding::apply(proto::NodeProto &node) const {
  if (!node.name().empty())
    node.set_name(prefix + node.name());
  for (auto *list : {node.mutable_input(), node.mutable_output()})
    for (std::string &name : *list)
      name = rename(name);
  // A graph that the call passes in has the caller's names already, so this comes first.
  for (proto::GraphProto *graph : graphsIn(node))
    apply(*graph);
  for (proto::AttributeProto &own : std::exchange(*node.mutable_attribute(), {})) {
    if (own.ref_attr_name().empty()) {
      *node.add_attribute() = std::move(own);
    } else if (const proto::AttributeProto *given = attributes.lookup(own.ref_attr_name())) {
      (*node.add_attribute() = *given).set_name(own.name());
    }
  }
}

Inliner::Inliner(const proto::ModelProto &model) {
  for (const proto::FunctionProto &function : model.functions())
    functions[{normalDomain(function.domain()), function.name(), function.overload()}] = &function;
}

Error Inliner::add(proto::NodeProto node, Nodes &nodes, int depth) {
  if (depth > kMaxDepth)
    return makeError("functions and graphs are nested more than " + Twine(kMaxDepth) +
                     " deep; a function may not call itself");
  auto found = functions.find({normalDomain(node.domain()), node.op_type(), node.overload()});
  if (found == functions.end()) {
    for (proto::GraphProto *graph : graphsIn(node))
      if (Error error = run(*graph, depth + 1))
        return error;
    nodes.Add(std::move(node));
    return Error::success();
  }

  const proto::FunctionProto &function = *found->second;
  std::string call = takeName(node.name().empty() ? node.op_type() : node.name(), calls);
  if (node.input_size() > function.input_size() || node.output_size() > function.output_size())
    return makeError("'" + call + "' has more inputs or outputs than its function '" +
                     function.name() + "'");
  Binding binding(function, node, call + "/");
  for (proto::NodeProto inner : function.node()) {
    binding.apply(inner);
    numBytes += inner.ByteSizeLong();
    if (++numNodes > kMaxNodes || numBytes > kMaxBytes)
      return makeError("with its functions inlined, the graph has more than " + Twine(kMaxNodes) +
                       " nodes or " + Twine(kMaxBytes >> 20) + " MiB");
    if (Error error = add(std::move(inner), nodes, depth + 1))
      return error;
  }
  for (auto [result, output] : zip(function.output(), node.output())) {
    if (output.empty())
      continue;
    proto::NodeProto &identity = *nodes.Add();
    identity.set_op_type("Identity");
    identity.add_input(binding.rename(result));
    identity.add_output(output);
  }
  return Error::success();
}

Error Inliner::run(proto::GraphProto &graph, int depth) {
  for (proto::NodeProto &node : std::exchange(*graph.mutable_node(), {}))
    if (Error error = add(std::move(node), *graph.mutable_node(), depth))
      return error;
  return Error::success();
}

Error inlineFunctions(proto::ModelProto &model) {
  if (Error error = Inliner(model).run(*model.mutable_graph(), 0))
    return error;
  StringSet<> domains;
  for (const proto::OperatorSetIdProto &opset : model.opset_import())
    domains.insert(normalDomain(opset.domain()));
  // ONNX requires that an op means the same in a function's version as in the model's.
  for (const proto::FunctionProto &function : model.functions())
    for (const proto::OperatorSetIdProto &opset : function.opset_import())
      if (domains.insert(normalDomain(opset.domain())).second)
        *model.add_opset_import() = opset;
  model.clear_functions();
  return Error::success();
}

} // namespace ingot::onnx
