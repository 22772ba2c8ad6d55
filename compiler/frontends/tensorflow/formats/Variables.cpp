// Which key of a checkpoint holds which variable. TensorFlow 1 mostly uses the node's name, and
// TensorFlow 2 a path through Python objects. In both, the graph itself has the answer: its saver
// assigns each output of a restoring op, which is given the keys, to a variable.
// ObjectGraph.cpp covers the variables that such a saver leaves out.

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/Checkpointer.h"
#include "compiler/frontends/tensorflow/formats/Checkpoint.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

namespace ingot {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<proto::NodeDef>;

struct Endpoint {
  llvm::StringRef name;
  /// Null for a function's argument.
  const proto::NodeDef *node;
  int port;
};

/// The graph, or the body of a function that it calls.
class Scope {
public:
  explicit Scope(const Nodes &body, bool isFunction = false) : isFunction(isFunction) {
    for (const proto::NodeDef &node : body)
      nodes[node.name()] = &node;
  }

  Endpoint find(llvm::StringRef input) const {
    input.consume_front("^");
    int port = 0;
    std::ignore = input.rsplit(':').second.getAsInteger(10, port);
    llvm::StringRef name = input.split(':').first;
    return {name, nodes.lookup(name), port};
  }

  /// Where an operand of `node` comes from, before any copies.
  Endpoint trace(const proto::NodeDef &node, int operand) const {
    // A saver puts one or two in a row; the bound is there for cycles.
    constexpr int kMaxCopies = 8;
    if (operand >= node.input_size())
      return {};
    Endpoint source = find(node.input(operand));
    for (int copies = 0; copies < kMaxCopies && source.node && source.node->input_size() > 0 &&
                         source.node->op() == "Identity";
         ++copies)
      source = find(source.node->input(0));
    return source;
  }

  /// The node of the graph that a handle or a reference stands for.
  llvm::StringRef variableAt(const proto::NodeDef &node, int operand) const {
    llvm::StringRef name = trace(node, operand).name;
    return isFunction ? arguments.lookup(name) : name;
  }

  llvm::StringMap<llvm::StringRef> arguments;

private:
  llvm::StringMap<const proto::NodeDef *> nodes;
  bool isFunction;
};

/// Collects what the assignments in a graph restore, and those in the functions that it calls.
class SaverWalk {
public:
  explicit SaverWalk(const proto::GraphDef &graph) {
    for (const proto::FunctionDef &function : graph.library().function())
      unvisited[function.signature().name()] = &function;
  }

  /// Visits the nodes that `root` depends on.
  void visitFrom(const Scope &scope, llvm::StringRef root);
  void visit(const Scope &scope, const proto::NodeDef &node, int depth = 0);

  llvm::StringMap<SavedAs> found;
  /// All that the restoring ops ask for.
  std::vector<std::string> keys;

private:
  void visitCall(const Scope &scope, const proto::NodeDef &call, int depth);

  llvm::StringMap<const proto::FunctionDef *> unvisited;
};

} // namespace

static const proto::AttrValue &attribute(const proto::NodeDef &node, const std::string &name) {
  auto found = node.attr().find(name);
  return found == node.attr().end() ? proto::AttrValue::default_instance() : found->second;
}

/// An element of a constant list of strings, whose last one repeats.
static std::string stringAt(const Endpoint &constant, int index) {
  if (!constant.node || index < 0)
    return "";
  const auto &strings = attribute(*constant.node, "value").tensor().string_val();
  return strings.empty() ? "" : strings[std::min(index, strings.size() - 1)];
}

static bool restores(const proto::NodeDef *node) {
  return node && llvm::StringRef(node->op()).starts_with("Restore");
}

static std::optional<IntVector> sizesAt(const Endpoint &constant) {
  if (!constant.node)
    return std::nullopt;
  const proto::TensorProto &tensor = attribute(*constant.node, "value").tensor();
  const auto &axes = tensor.tensor_shape().dim();
  if (axes.size() != 1 || axes[0].size() > kMaxRank || tensor.dtype() != proto::DT_INT32)
    return std::nullopt;
  std::optional<Array> sizes = llvm::expectedToOptional(toArray(tensor));
  return sizes ? std::optional(sizes->toInts()) : std::nullopt;
}

void SaverWalk::visit(const Scope &scope, const proto::NodeDef &node, int depth) {
  if (llvm::StringRef(node.op()).ends_with("PartitionedCall"))
    return visitCall(scope, node, depth);
  if (const proto::NodeDef *names = restores(&node) ? scope.trace(node, 1).node : nullptr)
    llvm::append_range(keys, attribute(*names, "value").tensor().string_val());
  if (node.op() != "Assign" && node.op() != "AssignVariableOp")
    return;
  Endpoint value = scope.trace(node, 1);
  std::optional<IntVector> shape;
  if (value.node && value.node->op() == "Reshape") {
    shape = sizesAt(scope.trace(*value.node, 1));
    value = scope.trace(*value.node, 0);
  }
  if (restores(value.node))
    found.try_emplace(scope.variableAt(node, 0), stringAt(scope.trace(*value.node, 1), value.port),
                      stringAt(scope.trace(*value.node, 2), value.port), shape);
}

void SaverWalk::visitCall(const Scope &scope, const proto::NodeDef &call, int depth) {
  constexpr int kMaxSaverDepth = 4;
  auto callee = unvisited.find(attribute(call, "f").func().name());
  if (callee == unvisited.end() || depth == kMaxSaverDepth)
    return;
  const proto::FunctionDef &function = *callee->second;
  unvisited.erase(callee);
  Scope body(function.node_def(), /*isFunction=*/true);
  for (auto [index, argument] : llvm::enumerate(function.signature().input_arg()))
    body.arguments[argument.name()] = scope.variableAt(call, static_cast<int>(index));
  for (const proto::NodeDef &node : function.node_def())
    visit(body, node, depth + 1);
}

void SaverWalk::visitFrom(const Scope &scope, llvm::StringRef root) {
  llvm::DenseSet<const proto::NodeDef *> seen;
  std::vector<llvm::StringRef> pending = {root};
  while (!pending.empty()) {
    const proto::NodeDef *node = scope.find(pending.back()).node;
    pending.pop_back();
    if (!node || !seen.insert(node).second)
      continue;
    visit(scope, *node);
    llvm::append_range(pending, node->input());
  }
}

void bindVariables(GraphDefModel &model, const Checkpoint &checkpoint, const RestoreInfo &restore) {
  model.checkpoint = checkpoint.prefix();
  model.isTrained = checkpoint.contains(kStepsPerEpochKey);
  Scope scope(model.graph->node());
  SaverWalk ownSaver(*model.graph), anySaver(*model.graph);
  ownSaver.visitFrom(scope, restore.restoreOp);
  for (const proto::NodeDef &node : model.graph->node())
    anySaver.visit(scope, node);
  model.saverKeys = std::move(ownSaver.keys);
  llvm::StringMap<std::string> objectKeys =
      findObjectKeys(*model.graph, restore.objects, checkpoint);

  for (const proto::NodeDef &node : model.graph->node()) {
    if (!isVariable(node))
      continue;
    for (const SavedAs &saved :
         {SavedAs{objectKeys.lookup(node.name())}, ownSaver.found.lookup(node.name()),
          SavedAs{node.name()}, anySaver.found.lookup(node.name()),
          SavedAs{attribute(node, "shared_name").s()}}) {
      if (checkpoint.contains(saved.key)) {
        model.variables[node.name()] = [checkpoint, saved] { return checkpoint.read(saved); };
        model.savedAs[node.name()] = saved;
        break;
      }
    }
  }
}

static llvm::Error replaceConstant(proto::NodeDef &node, const Checkpoint &checkpoint) {
  llvm::Expected<Array> saved = checkpoint.read(node.name());
  if (!saved)
    return saved.takeError();
  proto::TensorProto &value = *(*node.mutable_attr())["value"].mutable_tensor();
  IntVector shape = toInts(value.tensor_shape()).value_or(IntVector());
  if (saved->dtype() != toDType(value.dtype()) || saved->shape() != Ints(shape))
    return fileError(checkpoint.prefix(), "'" + node.name() + "' is " + nameOf(saved->dtype()) +
                                              toString(saved->shape()) + ", but the model's is " +
                                              describeType(value.dtype()) + toString(shape));
  value = toTensorProto(*saved);
  return llvm::Error::success();
}

/// Training names such a constant after one of the calls that lead to it.
static llvm::Error checkNoneIsInFunction(const proto::GraphDef &graph,
                                         const Checkpoint &checkpoint) {
  llvm::StringSet<> constants;
  for (const proto::FunctionDef &function : graph.library().function())
    for (const proto::NodeDef &node : function.node_def())
      if (node.op() == "Const")
        constants.insert(node.name());
  Scope scope(graph.node());
  for (const std::string &key : checkpoint.keys()) {
    if (scope.find(key).node)
      continue;
    bool isInNode = false;
    for (size_t slash = key.find('/'); slash != std::string::npos;
         slash = key.find('/', slash + 1)) {
      isInNode |= scope.find(key.substr(0, slash)).node != nullptr;
      if (isInNode && constants.contains(key.substr(slash + 1)))
        return fileError(checkpoint.prefix(),
                         "'" + key +
                             "' is a constant in a function, which --checkpoint cannot "
                             "replace; go on with 'ingot train --resume', and save a .pb");
    }
  }
  return llvm::Error::success();
}

llvm::Error replaceConstants(GraphDefModel &model, const Checkpoint &checkpoint) {
  if (llvm::Error error = checkNoneIsInFunction(*model.graph, checkpoint))
    return error;
  bool isUsed = !model.variables.empty();
  for (proto::NodeDef &node : *model.graph->mutable_node()) {
    if (node.op() != "Const" || !checkpoint.contains(node.name()))
      continue;
    if (llvm::Error error = replaceConstant(node, checkpoint))
      return error;
    isUsed = true;
  }
  return isUsed ? llvm::Error::success()
                : fileError(checkpoint.prefix(),
                            "the checkpoint holds no variable or constant of '" + model.path + "'");
}

bool isVariable(const proto::NodeDef &node) {
  return node.op() == "VariableV2" || node.op() == "Variable" || node.op() == "VarHandleOp";
}

} // namespace ingot
