#include "compiler/frontends/tensorflow/import/Variables.h"

#include "compiler/frontends/tensorflow/import/Output.h"
#include "dialect/EntryPoint.h"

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
  Variable *&variable = byName[key];
  if (!variable) {
    variable =
        &all.emplace_back(Variable{key, node.location, toDType(attributeOf(def, "dtype").type()),
                                   declaredShape(source.model, def)});
    if (auto found = source.model.variables.find(key); found != source.model.variables.end())
      variable->load = found->second;
    variable->isMutable = setByCaller.contains(key);
    if (variable->isMutable && !isFullyKnown(variable->shape))
      variable->shape = setByCaller.lookup(key);
  }
  return *variable;
}

Variable &Variables::define(StringRef name, Location location, const Array &value) {
  Variable *&variable = byName[name];
  if (!variable) {
    variable = &all.emplace_back(
        Variable{name.str(), location, value.dtype(), toShape(value.shape()), value});
    variable->isMutable = true;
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

Variable &Variables::hidden(StringRef name, Location location) {
  Variable &variable = define(name, location, Array(DType::U64, {}));
  variable.isHidden = true;
  return variable;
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

LogicalResult Variables::load(Variable &variable) {
  if (!variable.dtype)
    return emitError(variable.location, "does not hold real numbers or booleans");
  if (!variable.load)
    return success();
  llvm::Expected<Array> saved = std::exchange(variable.load, nullptr)();
  if (!saved)
    return emitError(variable.location)
           << "cannot be loaded: " << llvm::toString(saved.takeError());
  if (saved->dtype() != variable.dtype || !matches(variable.shape, toShape(saved->shape())))
    return emitError(variable.location)
           << "is " << nameOf(*variable.dtype) << (variable.shape ? toString(*variable.shape) : "")
           << ", but its saved value is " << describeType(saved->dtype(), saved->shape());
  variable.shape = toShape(saved->shape());
  variable.value = std::move(*saved);
  return success();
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

void Variables::declareIn(ModuleOp module) const {
  MLIRContext *context = module.getContext();
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  for (const Variable &variable : all) {
    if (!variable.isUsed)
      continue;
    auto op = VariableOp::create(builder, variable.location, variable.name,
                                 tensorType(context, *variable.dtype, *variable.shape),
                                 variable.value ? toAttribute(context, *variable.value) : nullptr,
                                 variable.isHidden);
    if (variable.isTrained)
      op->setAttr(kTrainedAttr, builder.getUnitAttr());
  }
}

} // namespace ingot
