#include "compiler/frontends/tensorflow/import/Variables.h"

#include "compiler/frontends/tensorflow/import/Output.h"

using namespace mlir;

namespace ingot {

std::optional<StringRef> sharedNameOf(const proto::NodeDef &node) {
  // TensorFlow gives this name to all variables that have none.
  constexpr StringLiteral kAnonymous = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";
  StringRef name = attributeOf(node, "shared_name").s();
  return name.empty() || name == kAnonymous ? std::nullopt : std::optional(name);
}

bool isTrainable(const proto::NodeDef &node) {
  return !node.attr().contains(kTrainableAttribute) || attributeOf(node, kTrainableAttribute).b();
}

/// A `shared_name` is one only within a container. Where two use it, their names tell them apart.
static std::string qualifiedSharedName(const proto::GraphDef &graph, const proto::NodeDef &node) {
  StringRef name = *sharedNameOf(node), container = attributeOf(node, "container").s();
  auto isNamesake = [&](const proto::NodeDef &other) {
    return isVariable(other) && sharedNameOf(other) == name &&
           attributeOf(other, "container").s() != container;
  };
  bool isAmbiguous = !container.empty() && llvm::any_of(graph.node(), isNamesake);
  return (isAmbiguous ? container.str() + "/" : "") + name.str();
}

Variable &Variables::of(const FlatNode &node) {
  const proto::NodeDef &def = *node.def;
  bool hasOwnValue = source.model.variables.contains(node.name) || setByCaller.contains(node.name);
  std::string key = hasOwnValue || !sharedNameOf(def)
                        ? node.name.str()
                        : qualifiedSharedName(*source.model.graph, def);
  Variable *variable = find(key);
  if (!variable) {
    variable = &add({key, node.location, toDType(attributeOf(def, "dtype").type()),
                     declaredShape(source.model, def)});
    if (auto found = source.model.variables.find(key); found != source.model.variables.end())
      variable->load = found->second;
    variable->isMutable = setByCaller.contains(key);
    if (variable->isMutable && !isFullyKnown(variable->shape))
      variable->shape = setByCaller.lookup(key);
  }
  return *variable;
}

Variable *Variables::unfreeze(const FlatNode &node) {
  llvm::Expected<Array> value = toArray(attributeOf(*node.def, "value").tensor());
  if (!value) {
    emitError(node.location, llvm::toString(value.takeError()));
    return nullptr;
  }
  return unfrozen[node.def] = &define(node.name, node.location, *value);
}

void Variables::findWrites(const FlatGraph &graph) {
  std::map<Edge, Reference> references;
  auto pass = [&](Edge from, Edge to, bool handlesOnly) {
    auto found = references.find(from);
    if (found != references.end() && (found->second.isHandle || !handlesOnly))
      references.emplace(to, found->second);
  };
  for (FlatNode *node : graph.nodes) {
    if (node->kind == NodeKind::Variable)
      references.emplace(Edge{node}, Reference{&of(*node), node->def->op() == "VarHandleOp"});
    bool keepsReferences = StringRef(node->def->op()).starts_with("Ref");
    for (auto [index, input] : llvm::enumerate(node->inputs)) {
      if (auto found = references.find(input);
          found != references.end() && node->writesInput(index)) {
        found->second.variable->isMutable = true;
        writes[node].push_back(found->second.variable);
        pass(input, {node}, false);
      } else if (node->kind == NodeKind::Switch && index == 0) {
        pass(input, {node, 0}, !keepsReferences);
        pass(input, {node, 1}, !keepsReferences);
      } else if (llvm::is_contained({NodeKind::Identity, NodeKind::Forward, NodeKind::Merge,
                                     NodeKind::Carry, NodeKind::Exit},
                                    node->kind)) {
        pass(input, {node, static_cast<int>(index)}, !keepsReferences);
      }
    }
  }
}

ArrayRef<Variable *> Variables::writtenBy(const FlatNode &node) const {
  auto found = writes.find(&node);
  return found == writes.end() ? ArrayRef<Variable *>() : found->second;
}

void Variables::reportUnset(const Variable &variable) const {
  InFlightDiagnostic error = emitError(variable.location) << "is read, but has no value";
  const std::string &checkpoint = source.model.checkpoint;
  if (!checkpoint.empty())
    error << ": it is not in the checkpoint '" << checkpoint << "'";
  for (const proto::NodeDef &node : source.model.graph->node()) {
    if (node.input_size() > 1 && node.input(0) == variable.name &&
        (node.op() == "Assign" || node.op() == "AssignVariableOp")) {
      error << "; load one with --checkpoint, or set it with --init " << node.name();
      return;
    }
  }
  error << "; nothing in the graph assigns it, so it needs a --checkpoint that has it";
}

} // namespace ingot
