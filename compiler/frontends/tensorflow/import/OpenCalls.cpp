#include "compiler/frontends/tensorflow/import/OpenCalls.h"

#include "compiler/frontends/tensorflow/formats/GradientRules.h"
#include "compiler/frontends/tensorflow/import/FlatGraph.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace ingot {
namespace {

/// Calls can multiply without end. Their copies may take the library's size, and this much more.
constexpr size_t kSpareBytes = 64 << 20;

/// Gives the names that a function's tensors have once a call of it is opened.
class Scope {
public:
  Scope(const Source &source, const proto::NodeDef &call, const proto::FunctionDef &function)
      : source(source), body(function.node_def()), prefix(call.name() + "/") {
    auto declared = function.signature().input_arg().begin();
    for (const std::string &input : call.input()) {
      if (input.starts_with("^"))
        controls.push_back(input);
      else if (declared != function.signature().input_arg().end())
        arguments[(declared++)->name()] = input;
      else
        isValid = false;
    }
    isValid &= declared == function.signature().input_arg().end();
  }

  std::string rename(StringRef input) {
    bool isControl = input.consume_front("^");
    std::optional<Port> port = source.findNamedPort(body, input);
    std::string name = arguments.lookup(input);
    if (name.empty() && port)
      name = prefix + port->node->name() + (port->index ? ":" + std::to_string(port->index) : "");
    isValid &= !name.empty();
    return isControl ? "^" + name.substr(0, name.rfind(':')) : name;
  }

  proto::NodeDef copy(const proto::NodeDef &original) {
    proto::NodeDef node = original;
    node.set_name(prefix + original.name());
    for (std::string &input : *node.mutable_input())
      input = rename(input);
    node.mutable_input()->Add(controls.begin(), controls.end());
    return node;
  }

  /// Whether every name so far has been found.
  bool isValid = true;

private:
  const Source &source;
  NodeIndex body;
  std::string prefix;
  llvm::StringMap<std::string> arguments;
  std::vector<std::string> controls;
};

class Opener {
public:
  Opener(GraphDefModel &model, const Source &source)
      : model(model), source(source),
        bytesLeft(model.graph->library().ByteSizeLong() + kSpareBytes) {
    for (const proto::NodeDef &node : model.graph->node())
      taken.insert(node.name());
  }

  /// Opens those of `nodes` that are calls, and then the calls inside them.
  void run(std::deque<proto::NodeDef *> nodes) {
    for (; !nodes.empty() && bytesLeft > 0; nodes.pop_front())
      if (const proto::FunctionDef *function = calleeOf(*nodes.front()))
        open(*nodes.front(), *function, nodes);
  }

  const proto::FunctionDef *calleeOf(const proto::NodeDef &node) const {
    const proto::FunctionDef *function = source.findFunction(
        kindOf(node.op()) == NodeKind::Call ? attributeOf(node, "f").func().name() : node.op());
    // An opened call would lose a gradient of its own.
    return function && function->signature().attr().empty() && !hasCustomGradient(source, node)
               ? function
               : nullptr;
  }

private:
  /// The node that passes on a call's results, after its effects.
  static proto::NodeDef join(const proto::NodeDef &call, const proto::FunctionDef &function,
                             Scope &scope) {
    proto::NodeDef node;
    node.set_name(call.name());
    node.set_op(function.signature().output_arg().empty() ? "NoOp" : "IdentityN");
    for (const proto::OpDef::ArgDef &result : function.signature().output_arg()) {
      auto found = function.ret().find(result.name());
      node.add_input(scope.rename(found == function.ret().end() ? "" : found->second));
      (*node.mutable_attr())["T"].mutable_list()->add_type(result.type());
    }
    for (const proto::NodeDef *effect : effectsOf(function))
      node.add_input(scope.rename("^" + effect->name()));
    if (auto shapes = call.attr().find("_output_shapes"); shapes != call.attr().end())
      node.mutable_attr()->insert(*shapes);
    return node;
  }

  void open(proto::NodeDef &call, const proto::FunctionDef &function,
            std::deque<proto::NodeDef *> &added) {
    Scope scope(source, call, function);
    std::vector<proto::NodeDef> copies;
    for (const proto::NodeDef &original : function.node_def()) {
      proto::NodeDef &copy = copies.emplace_back(scope.copy(original));
      moveCaptures(copy, function, [&](StringRef tensor) { return scope.rename(tensor); });
      bytesLeft -= std::min(bytesLeft, sizeof copy + copy.ByteSizeLong());
      if (bytesLeft == 0 || !taken.insert(copy.name()).second)
        return;
    }
    proto::NodeDef joined = join(call, function, scope);
    if (!scope.isValid)
      return;
    call = std::move(joined);
    for (auto [copy, original] : llvm::zip_equal(copies, function.node_def())) {
      proto::NodeDef *node = added.emplace_back(model.graph->add_node());
      *node = std::move(copy);
      if (model.positions.contains(&original))
        model.positions.try_emplace(node, model.positions.lookup(&original));
    }
  }

  GraphDefModel &model;
  const Source &source;
  size_t bytesLeft;
  llvm::StringSet<> taken;
};

/// Whether every name is a node of the graph, or a key of a signature.
bool namesOnlyTheGraph(const Source &source, const Selection &selection) {
  llvm::StringSet<> known = {""};
  for (const auto &[name, signature] : source.model.signatures) {
    known.insert_range(llvm::make_first_range(signature.inputs));
    known.insert_range(llvm::make_first_range(signature.outputs));
  }
  if (selection.training)
    known.insert(selection.training->labels);
  return llvm::all_of(selection.names(), [&](StringRef name) {
    return known.contains(name) || source.nodes.findPort(name);
  });
}

} // namespace

void openCalls(GraphDefModel &model, const Selection &selection) {
  if (model.graph->library().function().empty())
    return;
  MLIRContext context(MLIRContext::Threading::DISABLED);
  Source source(context, model);
  if (namesOnlyTheGraph(source, selection))
    return;

  // Each signature has a copy of the model. The others' would be misleading as suggestions.
  DenseSet<const proto::NodeDef *> outputs;
  std::vector<std::string> keys = selection.signatures;
  if (keys.empty())
    keys.emplace_back();
  for (const std::string &name : keys)
    if (const auto *chosen = findSignature(model.signatures, name))
      for (const auto &[key, tensor] : chosen->second.outputs)
        if (std::optional<Port> port = source.nodes.findPort(tensor))
          outputs.insert(port->node);
  Opener opener(model, source);
  bool hasCall = llvm::any_of(outputs, [&](auto *node) { return opener.calleeOf(*node); });
  std::deque<proto::NodeDef *> nodes;
  for (proto::NodeDef &node : *model.graph->mutable_node())
    if (!hasCall || outputs.contains(&node))
      nodes.push_back(&node);
  opener.run(std::move(nodes));
}

} // namespace ingot
