#include "compiler/frontends/tensorflow/import/InitOp.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/tensorflow/import/ModuleImporter.h"
#include "dialect/Interpreter.h"
#include "dialect/Strided.h"

#include "dialect/FunctionNames.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using llvm::Expected;

namespace ingot {
namespace {

/// The nodes that may change each variable, by its name.
using Writers = std::map<std::string, SmallVector<FlatNode *, 1>>;

/// An op that ingot does not know may change any variable whose handle it takes.
const FlatNode *findVariableAtRisk(const FlatNode &node, Edge input) {
  using enum NodeKind;
  for (input = skipIdentities(input); input.node->kind == Switch || input.node->kind == Carry;)
    input = skipIdentities(input.node->inputs.front());
  bool mayWrite = input.node->def->op() == "VarHandleOp" ||
                  (writesVariables(node.def->op()) && input == skipIdentities(node.inputs.front()));
  return input.node->kind == Variable && mayWrite ? input.node : nullptr;
}

/// The init op's graph, with what it takes to import it once.
class InitGraph {
public:
  InitGraph(const GraphDefModel &model, const Selection &selection)
      : source(*context, model),
        selected{.maxIterations = selection.maxIterations, .maxSize = selection.maxSize} {
    context->loadDialect<IngotDialect>();
    if (const proto::NodeDef *op = source.nodes.find(model.initOp))
      graph = flattenEffects(source, {}, op);
    if (graph)
      findWriters();
    else
      suspectEveryVariable();
  }

  std::vector<std::string> assigned() const {
    auto names = llvm::make_first_range(writers);
    return {names.begin(), names.end()};
  }

  /// Runs as much of the graph as these variables depend on. Gives the values that it leaves.
  Expected<VariableValues> evaluate(ArrayRef<std::string> names) &&;

private:
  void findWriters();
  void suspectEveryVariable();
  /// Trained values are not assigned again.
  bool isSettled(StringRef variable) const {
    return source.model.isTrained && source.model.savedAs.contains(variable);
  }
  LogicalResult keepOnlyWhatSets(ArrayRef<std::string> names);
  OwningOpRef<ModuleOp> import();

  std::unique_ptr<MLIRContext> context =
      std::make_unique<MLIRContext>(MLIRContext::Threading::DISABLED);
  DiagnosticCollector diagnostics{*context};
  Source source;
  ResolvedSelection selected;
  Variables variables{source};
  std::unique_ptr<FlatGraph> graph;
  Writers writers;
};

void InitGraph::findWriters() {
  variables.findWrites(*graph);
  for (FlatNode *node : graph->nodes) {
    SmallVector<Variable *> written(variables.writtenBy(*node));
    if (node->kind == NodeKind::Unsupported)
      for (Edge input : node->inputs)
        if (const FlatNode *variable = findVariableAtRisk(*node, input))
          written.push_back(&variables.of(*variable));
    for (const Variable *variable : written)
      if (!isSettled(variable->name))
        writers[variable->name].push_back(node);
  }
}

/// For a malformed graph: any variable that the init op depends on may be one that it assigns.
void InitGraph::suspectEveryVariable() {
  llvm::SetVector<const proto::NodeDef *> nodes;
  auto visit = [&](StringRef name) {
    if (std::optional<Port> port = source.nodes.findPort(name.ltrim('^')))
      nodes.insert(port->node);
  };
  visit(source.model.initOp);
  for (size_t index = 0; index < nodes.size(); ++index) {
    const proto::NodeDef &node = *nodes[index];
    llvm::for_each(node.input(), visit);
    if (isVariable(node) && !isSettled(node.name()))
      writers.try_emplace(node.name());
  }
}

bool steersControlFlow(const FlatNode &node) {
  using enum NodeKind;
  return llvm::is_contained({Switch, Merge, Frame, Carry, NextIteration, Exit}, node.kind) ||
         llvm::any_of(node.inputs, [](Edge input) { return input.node->kind == Switch; });
}

/// A node that an assignment merely waits for, such as one that fills a table of strings, becomes
/// a NoOp. That keeps the order of the assignments.
LogicalResult InitGraph::keepOnlyWhatSets(ArrayRef<std::string> names) {
  llvm::SetVector<FlatNode *> roots;
  DenseSet<const FlatNode *> reached, needed;
  std::vector<std::pair<FlatNode *, bool>> pending;
  auto addWriters = [&](const std::string &variable) {
    if (auto found = writers.find(variable); found != writers.end())
      for (FlatNode *writer : found->second)
        if (roots.insert(writer))
          pending.emplace_back(writer, true);
  };
  llvm::for_each(names, addWriters);
  while (!pending.empty()) {
    auto [node, isNeeded] = pending.back();
    pending.pop_back();
    isNeeded |= steersControlFlow(*node);
    if (!(isNeeded ? needed : reached).insert(node).second)
      continue;
    for (Edge input : node->inputs)
      pending.emplace_back(input.node, isNeeded);
    for (FlatNode *control : node->controls)
      pending.emplace_back(control, node->kind == NodeKind::Frame);
    if (node->next)
      pending.emplace_back(node->next, true);
    if (isNeeded && node->kind == NodeKind::Variable)
      addWriters(variables.of(*node).name);
  }

  for (FlatNode *node : std::exchange(graph->nodes, {})) {
    node->id = 0;
    if (needed.contains(node))
      continue;
    node->kind = NodeKind::NoOp;
    for (Edge input : std::exchange(node->inputs, {}))
      node->controls.push_back(input.node);
  }
  return sortNodes(*graph, roots.getArrayRef());
}

OwningOpRef<ModuleOp> InitGraph::import() {
  ModuleImporter module(source, selected, nullptr);
  const Subgraph *subgraph = module.plan(std::move(graph));
  if (!subgraph || failed(module.checkOps()) || failed(module.importEffects("init", *subgraph)))
    return nullptr;
  return module.finish();
}

Expected<VariableValues> InitGraph::evaluate(ArrayRef<std::string> names) && {
  OwningOpRef<ModuleOp> module = graph && succeeded(keepOnlyWhatSets(names)) ? import() : nullptr;
  if (!module)
    return makeError(toMessages(diagnostics.takeError()).front().text);
  VariableValues values = initialValuesOf(*module, 0);
  if (llvm::Error error = interpretCall(findFunction(*module, "init"), {}, values).takeError())
    return error;
  // A constant's elements go when its module does.
  for (auto &[name, value] : values)
    if (!value.ownsElements())
      value = extract(value, denseLayout(value.shape()), value.shape());
  return values;
}

using Readers = decltype(GraphDefModel::variables);

/// If the variables cannot be evaluated together, halves them to find those that are at fault.
void evaluateEach(const GraphDefModel &model, const Selection &selection,
                  ArrayRef<std::string> names, Readers &readers) {
  Expected<VariableValues> values = InitGraph(model, selection).evaluate(names);
  if (values) {
    // One that is assigned only in a branch that is not taken may have no value.
    for (const std::string &name : names)
      if (values->contains(name))
        readers[name] = [array = values->at(name)]() -> Expected<Array> { return array; };
    return;
  }
  std::string problem = "the init op '" + model.initOp +
                        "' assigns it, and cannot be run: " + llvm::toString(values.takeError());
  if (names.size() == 1) {
    readers[names.front()] = [problem]() -> Expected<Array> { return makeError(problem); };
    return;
  }
  evaluateEach(model, selection, names.take_front(names.size() / 2), readers);
  evaluateEach(model, selection, names.drop_front(names.size() / 2), readers);
}

} // namespace

void runInitOp(GraphDefModel &model, const Selection &selection) {
  if (model.initOp.empty() || llvm::is_contained(selection.init, model.initOp))
    return;
  model.setByInitOp = InitGraph(model, selection).assigned();
  if (model.setByInitOp.empty())
    return;
  // Each evaluation starts from the restored values.
  Readers readers = model.variables;
  evaluateEach(model, selection, model.setByInitOp, readers);
  model.variables = std::move(readers);
}

} // namespace ingot
