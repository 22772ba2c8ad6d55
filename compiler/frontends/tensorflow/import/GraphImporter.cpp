#include "compiler/frontends/tensorflow/import/GraphImporter.h"

#include "compiler/frontends/tensorflow/import/Lists.h"
#include "compiler/frontends/tensorflow/ops/HarmlessAttributes.h"
#include "compiler/frontends/tensorflow/ops/OpTable.h"

using namespace mlir;

namespace ingot {

GraphImporter::GraphImporter(const Source &source, const ResolvedSelection &selected,
                             const FlatGraph &graph, FunctionBuilder &function,
                             Variables &variables)
    : source(source), selected(selected), graph(graph), function(function), variables(variables),
      builder(function.builder), tables(source, selected), outputs(graph.nodes.size()) {
  builder.maxSize = selected.maxSize;
}

//===------------------------------------------------------------------------------------------===//
// Inputs and outputs
//===------------------------------------------------------------------------------------------===//

void GraphImporter::visit(const FlatNode &node) {
  current = &node;
  builder.setLoc(node.location);
}

Output GraphImporter::outputAt(Edge edge) {
  const Outputs &all = outputs[edge.node->id];
  if (edge.port < std::ssize(all))
    return all[edge.port];
  if (edge.port == 0)
    return Nothing();
  return builder.fail("needs output " + Twine(edge.port) + " of '" + edge.node->name +
                      "', which has only " + Twine(all.size()));
}

Output GraphImporter::rawInput(int64_t index) {
  if (index < 0 || index >= numInputs())
    return builder.fail("has " + Twine(numInputs()) + " inputs, but needs " + Twine(index + 1));
  return outputAt(current->inputs[index]);
}

Output GraphImporter::dereference(Output output) {
  auto *reference = std::get_if<Reference>(&output);
  return reference && !reference->isHandle ? function.read(*reference->variable) : output;
}

Output GraphImporter::passedInput(int64_t index) {
  Output output = rawInput(index);
  return StringRef(current->def->op()).starts_with("Ref") ? output : dereference(output);
}

Tensor GraphImporter::input(int64_t index) {
  Output output = dereference(rawInput(index));
  if (auto *tensor = std::get_if<Tensor>(&output))
    return *tensor;
  return builder.fail("needs real numbers as input " + Twine(index) + ", but '" +
                      current->inputs[index].node->name + "' gives " + describe(output));
}

bool GraphImporter::isComplex(int64_t index) {
  return std::holds_alternative<Complex>(rawInput(index));
}

Complex GraphImporter::complexInput(int64_t index) {
  Output output = rawInput(index);
  if (auto *complex = std::get_if<Complex>(&output))
    return *complex;
  Tensor invalid =
      builder.fail("needs complex numbers as input " + Twine(index) + ", not " + describe(output));
  return {invalid, invalid};
}

std::optional<std::vector<std::string>> GraphImporter::strings(int64_t index) {
  Output output = rawInput(index);
  if (auto *formatted = std::get_if<Text>(&output))
    return std::vector{formatted->pattern};
  auto *text = std::get_if<Strings>(&output);
  if (!text)
    return std::nullopt;
  const auto &elements = text->constant->string_val();
  return std::vector<std::string>(elements.begin(), elements.end());
}

std::optional<Tensor> GraphImporter::decimals(int64_t index) {
  Output output = rawInput(index);
  auto *texts = std::get_if<Decimals>(&output);
  return texts ? std::optional(texts->integers) : std::nullopt;
}

bool GraphImporter::isRankObserved() {
  if (!rankObservers)
    rankObservers.emplace(graph, exposed);
  Shape shape(input(0).shape());
  llvm::erase(shape, 1);
  bool mayLoseLastAxis = !shape.empty() && possibly(equal(shape.back(), 1));
  // What becomes of a rule's results is not in its graph.
  RankEffect effect =
      ruleNesting > 0 ? RankEffect::Elements : rankObservers->effectOf(*current, mayLoseLastAxis);
  if (effect != RankEffect::ShapeOfFetch || llvm::all_of(shape, std::mem_fn(&Dim::isBounded)))
    return effect != RankEffect::None;
  // A '?' promises a row of each result for each row of the feeds, however many there are.
  emitWarning(current->location, "keeps the axes that are 1 only in some calls, such as the batch");
  return false;
}

Tensor GraphImporter::predicate(Edge edge) {
  Output output = dereference(outputAt(edge));
  auto *tensor = std::get_if<Tensor>(&output);
  if (!tensor || tensor->dtype() != DType::Bool || never(equal(tensor->size(), 1)))
    return builder.fail("needs one boolean as its condition, not " + describe(output));
  return reshape(*tensor, {});
}

void GraphImporter::setOutputs(const FlatNode &node, Outputs values) {
  for (auto [port, value] : llvm::enumerate(values))
    if (watchedEdges.contains({graph.nodes[node.id], static_cast<int>(port)}))
      if (value = dereference(value); auto *tensor = std::get_if<Tensor>(&value))
        *tensor = identity(*tensor);
  outputs[node.id] = std::move(values);
}

//===------------------------------------------------------------------------------------------===//
// State
//===------------------------------------------------------------------------------------------===//

Variable *GraphImporter::variableInput(int64_t index) {
  Output output = rawInput(index);
  if (auto *reference = std::get_if<Reference>(&output))
    return reference->variable;
  builder.fail("needs a variable as input " + Twine(index) + ", not " + describe(output));
  return nullptr;
}

/// The constant that freezing left in place of the variable that an input refers to, or null.
static const FlatNode *findFrozenVariable(const FlatNode &user, int64_t index) {
  if (index >= std::ssize(user.inputs))
    return nullptr;
  const FlatNode *node = skipIdentities(user.inputs[index]).node;
  while (!node->inputs.empty() &&
         (node->kind == NodeKind::Switch || node->kind == NodeKind::Carry || node->writesInput(0)))
    node = skipIdentities(node->inputs[0]).node;
  return node->kind == NodeKind::Formula && node->def->op() == "Const" ? node : nullptr;
}

Tensor GraphImporter::readVariable(int64_t index) {
  // Freezing puts a variable's value where its handle was.
  if (std::holds_alternative<Tensor>(rawInput(index)))
    return input(index);
  Variable *variable = variableInput(index);
  return variable ? function.read(*variable) : abandon(builder);
}

void GraphImporter::writeVariable(int64_t index, Tensor value) {
  if (!current->writesInput(index)) {
    builder.fail("sets a variable, which its entry in the op table does not declare");
    return;
  }
  // A frozen graph keeps the updates in its training branch, which is fine until that is taken.
  const FlatNode *frozen = findFrozenVariable(*current, index);
  if (frozen && !isa<func::FuncOp>(builder.getInsertionBlock()->getParentOp())) {
    builder.check(builder.integer(DType::Bool, 0),
                  "cannot change '" + frozen->name +
                      "', which is frozen; choose the branch for inference");
    failingBlock = builder.getInsertionBlock();
  } else if (Variable *variable = variableInput(index)) {
    function.write(*variable, value);
  }
}

Tensor GraphImporter::advanceStream(const Dim &advance) {
  return function.advanceStream(current->name, advance);
}

Tensor GraphImporter::instanceSeed() { return function.instanceSeed(); }

//===------------------------------------------------------------------------------------------===//
// Nodes
//===------------------------------------------------------------------------------------------===//

Outputs GraphImporter::importFeed(const FedTensor &feed) {
  FailureOr<RankedTensorType> type = findFeedType(source.context, feed);
  if (failed(type))
    return {abandon(builder)};
  if (feed.constant)
    return {builder.constant(*feed.constant)};
  return {function.addArgument(feed.name, *type, current->number)};
}

void GraphImporter::explainShapes(Diagnostic &error) {
  if (error.getLocation() != current->location || !StringRef(error.str()).contains('['))
    return;
  for (auto [index, input] : llvm::enumerate(current->inputs)) {
    const FlatNode *origin = input.node;
    while (!origin->inputs.empty())
      origin = origin->inputs[0].node;
    if (origin->kind != NodeKind::Feed)
      continue;
    const std::string &name = selected.feeds[origin->number].name;
    error.attachNote() << "its input " << index << " comes from the feed '" << name
                       << "', which is " << describe(outputs[origin->id][0])
                       << "; set that shape with --feed " << name << "=SHAPE";
    return;
  }
}

Outputs GraphImporter::importList(const FlatNode &node) {
  Outputs inputs = llvm::map_to_vector<1>(node.inputs, [&](Edge edge) { return outputAt(edge); });
  return importListNode(*node.def, inputs, builder, *this);
}

Outputs GraphImporter::importFormula(const FlatNode &node) {
  if (Variable *variable = variables.findUnfrozen(node))
    return {function.read(*variable)};
  if (const std::string &defect = attributeOf(*node.def, kDefectAttribute).s(); !defect.empty())
    return {builder.fail(defect)};
  const proto::TensorProto &constant = attributeOf(*node.def, "value").tensor();
  if (constant.dtype() == proto::DT_STRING)
    return {Strings{&constant}};
  Output first = node.inputs.empty() ? Output() : rawInput(0);
  if (const auto *text = std::get_if<Text>(&first); text && node.def->op() == "PrintV2") {
    builder.print(text->tensors, text->pattern + ": ", text->limit);
    return {};
  }
  if (std::holds_alternative<List>(first) && isListArithmetic(node.def->op()))
    return importList(node);
  added.clear();
  Tensors tensors = ingot::importNode(*node.def, builder, *this);
  return tensors.empty() ? added : Outputs(tensors.begin(), tensors.end());
}

Outputs GraphImporter::importText(const FlatNode &node) {
  // TensorFlow shows this many elements at each end of each axis, or all for -1.
  const proto::AttrValue &summarize = attributeOf(*node.def, "summarize");
  int64_t each = summarize.value_case() == proto::AttrValue::kI ? summarize.i() : 3;
  Text text{attributeOf(*node.def, "template").s(),
            {},
            each < 0 || each > kMaxElements ? kMaxElements : 2 * each};
  for (int64_t index = 0; index < numInputs(); ++index)
    if (!strings(index))
      text.tensors.push_back(input(index));
  return {text};
}

Outputs GraphImporter::importPassingNode(const FlatNode &node) {
  // Only IdentityN has more than one output. Some writers put control edges among the inputs.
  Outputs values;
  int64_t count =
      node.def->op() == "IdentityN" || node.kind == NodeKind::ReadVariable ? numInputs() : 1;
  for (int64_t index = 0; index < count; ++index)
    values.push_back(node.kind == NodeKind::ReadVariable ? readVariable(index)
                                                         : passedInput(index));
  if (node.kind == NodeKind::Switch)
    values.push_back(Output(values[0]));
  return values;
}

Outputs GraphImporter::importNode(const FlatNode &node) {
  if (StringRef op = node.def->op();
      node.kind != NodeKind::Feed && isSupportedOp(op) && !hasTableEntry(op))
    rejectUnknownAttrs(*node.def, builder);
  switch (node.kind) {
  case NodeKind::Formula:
    return importFormula(node);
  case NodeKind::List:
    return importList(node);
  case NodeKind::Feed:
    return importFeed(selected.feeds[node.number]);
  case NodeKind::Placeholder:
    if (node.lastUsedPort > 0)
      return {builder.fail("has no output " + Twine(node.lastUsedPort))};
    return {builder.fail("is needed, but is not fed; add --feed " + node.name + " or --input " +
                         node.name + "=FILE.npy")};
  case NodeKind::Variable:
    return {Reference{&variables.of(node), node.def->op() == "VarHandleOp"}};
  case NodeKind::IsInitialized: {
    if (findFrozenVariable(node, 0))
      return {builder.integer(DType::Bool, 1)};
    Variable *variable = variableInput(0);
    return {builder.integer(DType::Bool, variable && function.isSet(*variable) ? 1 : 0)};
  }
  case NodeKind::Table:
    return {LookupTables::handleOf(node)};
  case NodeKind::Lookup:
    return tables.importNode(node, rawInput(0), builder, *this);
  case NodeKind::CustomGradient:
    return importCustomGradient(node);
  case NodeKind::Argument:
    return {arguments[node.number]};
  case NodeKind::Watch:
    return {identity(input(0))};
  case NodeKind::Pullback:
    return importPullback(node);
  case NodeKind::Truth: {
    Tensor x = input(0);
    return {x.rank() == 0 ? cast(x, DType::Bool)
                          : cast(builder.integer(DType::I64, x.size()), DType::Bool)};
  }
  case NodeKind::IndexBelow: {
    // An index that is out of range at either end selects the last branch.
    Tensor index = input(0);
    return {(index >= 0.0) & (index < static_cast<double>(node.number))};
  }
  case NodeKind::Absent:
    return {Absent()};
  case NodeKind::Format:
    return importText(node);
  case NodeKind::NoOp:
  case NodeKind::FillTable:
  case NodeKind::Frame:
    return {};
  case NodeKind::Unsupported:
    hasMetUnsupportedOp = true;
    return {abandon(builder)};
  default:
    return importPassingNode(node);
  }
}

void GraphImporter::run(const Steps &steps) {
  ScopedDiagnosticHandler explainer(&source.context, [&](Diagnostic &diagnostic) {
    if (current && current->kind == NodeKind::Formula && diagnostic.getNotes().empty())
      explainShapes(diagnostic);
    return failure();
  });
  for (const Step &step : steps) {
    if (builder.failed())
      return;
    if (FlatNode *const *node = std::get_if<FlatNode *>(&step)) {
      visit(**node);
      setOutputs(**node, importNode(**node));
    } else if (const auto *conditional = std::get_if<std::unique_ptr<Conditional>>(&step)) {
      importConditional(**conditional);
    } else {
      importLoop(*std::get<std::unique_ptr<Loop>>(step));
    }
  }
}

//===------------------------------------------------------------------------------------------===//
// Results
//===------------------------------------------------------------------------------------------===//

void GraphImporter::watch(Edge edge) {
  visit(*edge.node);
  if (edge.node->kind != NodeKind::Variable) {
    watchedEdges.insert(edge);
  } else if (Variable &variable = variables.of(*edge.node); !watchedVariables.contains(&variable)) {
    watchedVariables[&variable] = function.watch(variable);
  }
}

Tensor GraphImporter::result(Edge edge) {
  visit(*edge.node);
  const Outputs &all = outputs[edge.node->id];
  if (all.empty())
    return builder.fail("gives no value: it has no outputs, or is in a branch that is never taken; "
                        "run it for its effects with --init or --step");
  if (edge.port >= std::ssize(all))
    return builder.fail("has no output " + Twine(edge.port));
  const Output &output = all[edge.port];
  if (const auto *reference = std::get_if<Reference>(&output))
    return function.read(*reference->variable);
  const auto *tensor = std::get_if<Tensor>(&output);
  if (!tensor)
    return builder.fail("gives " + describe(output) + ", but a result must be a real tensor");
  if (*tensor && tensor->value().getParentBlock() != builder.getInsertionBlock())
    return builder.fail(
        "is inside a conditional or a loop, so it may have no value or many; choose "
        "a tensor before or after that");
  return *tensor;
}

Tensor GraphImporter::watched(Edge edge) {
  visit(*edge.node);
  return edge.node->kind == NodeKind::Variable ? watchedVariables.lookup(&variables.of(*edge.node))
                                               : result(edge);
}

void GraphImporter::recordTypes(OutputTypes &types) const {
  auto typeOf = [&](const Output &output) -> RankedTensorType {
    if (const auto *tensor = std::get_if<Tensor>(&output); tensor && *tensor)
      return llvm::cast<RankedTensorType>(tensor->value().getType());
    const auto *reference = std::get_if<Reference>(&output);
    const Variable *variable = reference ? reference->variable : nullptr;
    if (variable && variable->dtype && isFullyKnown(variable->shape))
      return tensorType(&source.context, *variable->dtype, *variable->shape);
    return nullptr;
  };
  // The ordinary nodes of functions, under names that start with their calls'.
  for (const FlatNode *node : graph.nodes)
    if (node->name != node->def->name() && node->kind == kindOf(node->def->op()))
      types[node->name] = llvm::map_to_vector<1>(outputs[node->id], typeOf);
  for (const auto &[port, edge] : graph.originalOutputs) {
    const Outputs &all = outputs[edge.node->id];
    auto &known = types[port.node->name()];
    // An ordinary node has all of its outputs. A call or a feed has a flat node for each.
    bool isWhole = edge.node->kind != NodeKind::Feed && edge.node->kind == kindOf(port.node->op());
    if (isWhole) {
      known = llvm::map_to_vector<1>(all, typeOf);
    } else if (edge.port < std::ssize(all)) {
      known.resize(std::max<size_t>(known.size(), port.index + 1));
      known[port.index] = typeOf(all[edge.port]);
    }
  }
}

} // namespace ingot
