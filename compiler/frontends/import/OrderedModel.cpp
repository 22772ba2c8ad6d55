#include "compiler/frontends/import/OrderedModel.h"

#include "compiler/frontends/Weights.h"
#include "compiler/frontends/import/ArrayCheckpoint.h"
#include "compiler/frontends/import/UnsupportedOps.h"

#include "llvm/ADT/SetOperations.h"

using namespace mlir;

namespace ingot {
namespace {

/// One function of the module: the nodes that it needs, and then their values.
class FunctionImporter {
public:
  FunctionImporter(const OrderedModel &model, const NeededGraph &graph, FunctionContext &context)
      : model(model), graph(graph), context(context), function(context.function),
        builder(function.builder) {
    builder.maxSize = context.selected.maxSize;
  }

  /// Derivatives can be taken by the `watched` tensors.
  LogicalResult run(ArrayRef<NamedTensor> watched, OutputTypes *types);
  /// Moves the builder to the location of the tensor's node.
  Tensor result(const NamedTensor &named);

private:
  EdgeValue valueOf(NeededTensor tensor);
  EdgeValues importNode(const NeededNode &node);
  Tensor importFeed(FedTensor feed, size_t position);
  Tensor importWeights(const GraphNode &node);

  const OrderedModel &model;
  const NeededGraph &graph;
  FunctionContext &context;
  FunctionBuilder &function;
  Builder &builder;
  DenseMap<const NeededNode *, EdgeValues> outputs;
};

} // namespace

/// What a constant is called as a weight, and in patterns.
static std::string weightName(const GraphNode &node) { return GraphTensor{&node}.name(); }

EdgeValue FunctionImporter::valueOf(NeededTensor tensor) {
  const EdgeValues &all = outputs[tensor.node];
  if (tensor.output < std::ssize(all))
    return all[tensor.output];
  return builder.fail("needs output " + Twine(tensor.output) + " of '" + tensor.node->name +
                      "', which has only " + Twine(all.size()));
}

Tensor FunctionImporter::importFeed(FedTensor feed, size_t position) {
  std::optional<Shape> shape = feed.type().shape;
  if (Shape usual = model.defaultShapeOf(feed.tensor); shape && shape->size() == usual.size()) {
    for (auto [size, own] : llvm::zip_equal(*shape, usual))
      size = isOpen(size) ? own : size;
    feed.shape = shape;
  }
  FailureOr<RankedTensorType> type = findFeedType(*builder.getContext(), feed);
  if (failed(type))
    return abandon(builder);
  return feed.constant ? builder.constant(*feed.constant)
                       : function.addArgument(feed.name, *type, static_cast<int64_t>(position));
}

Tensor FunctionImporter::importWeights(const GraphNode &node) {
  if (Variable *weight = function.variables.find(weightName(node)); weight && weight->isTrained)
    return function.read(*weight);
  return importConstant(builder, node.read());
}

EdgeValues FunctionImporter::importNode(const NeededNode &node) {
  const GraphNode &definition = *node.definition;
  if (node.feed)
    return {importFeed(context.selected.feeds[*node.feed], *node.feed)};
  if (definition.role == NodeRole::Input)
    return {builder.fail("is needed, but is not fed; add --feed " + node.name + " or --input " +
                         node.name + "=FILE.npy")};
  if (definition.role == NodeRole::Constant && definition.read)
    return {importWeights(definition)};
  auto inputs =
      llvm::map_to_vector(node.inputs, [&](NeededTensor input) { return valueOf(input); });
  return builder.failed() ? EdgeValues() : model.importNode(definition, inputs, context);
}

static RankedTensorType typeOf(const EdgeValue &value) {
  const auto *tensor = std::get_if<Tensor>(&value);
  return tensor && *tensor ? llvm::cast<RankedTensorType>(tensor->value().getType()) : nullptr;
}

LogicalResult FunctionImporter::run(ArrayRef<NamedTensor> watched, OutputTypes *types) {
  std::set<NeededTensor> sources;
  for (const NamedTensor &wrt : watched)
    sources.insert(graph.tensors.at(wrt.tensor));
  for (const NeededNode &node : graph.nodes) {
    builder.setLoc(node.definition->locate(*builder.getContext()));
    EdgeValues values = importNode(node);
    if (builder.failed())
      return failure();
    for (auto [output, value] : llvm::enumerate(values))
      if (auto *tensor = std::get_if<Tensor>(&value);
          tensor && sources.contains({&node, static_cast<int>(output)}))
        *tensor = identity(*tensor);
    if (types)
      (*types)[node.name] = llvm::map_to_vector<1>(values, typeOf);
    outputs[&node] = std::move(values);
  }
  return success();
}

Tensor FunctionImporter::result(const NamedTensor &named) {
  builder.setLoc(named.tensor.node->locate(*builder.getContext()));
  EdgeValue value = valueOf(graph.tensors.at(named.tensor));
  if (const auto *tensor = std::get_if<Tensor>(&value))
    return *tensor;
  return builder.fail("gives " + describe(value) + " as '" + named.name +
                      "', but a result must be a real tensor; choose others with --fetch");
}

/// The constants that a node takes as weights, directly or through nodes that pass them on.
static DenseSet<const GraphNode *> findLikelyWeights(const OrderedModel &model,
                                                     const NeededGraph &graph) {
  DenseSet<const GraphNode *> likely, rounded, used;
  auto visit = [&](const GraphNode &user, const GraphNode *result) {
    for (auto [index, input] : llvm::enumerate(user.inputs)) {
      if (!input.node)
        continue;
      used.insert(input.node);
      OrderedModel::Use use = model.useOf(user, index);
      if (use == OrderedModel::Use::Weights ||
          (use == OrderedModel::Use::PassedOn && likely.contains(result)))
        likely.insert(input.node);
      if (use == OrderedModel::Use::Rounded || rounded.contains(result))
        rounded.insert(input.node);
    }
  };
  for (const NeededNode &node : llvm::reverse(graph.nodes)) {
    if (node.feed)
      continue;
    const GraphNode *outer = node.definition;
    // What no node of a branch or a body uses is a result of the node around it.
    for (const GraphNode *inner : llvm::reverse(outer->inside))
      visit(*inner, used.contains(inner) ? inner : outer);
    visit(*outer, outer);
  }
  return llvm::set_difference(likely, rounded);
}

/// Makes a variable of each constant that is to be trained.
static FailureOr<std::vector<Variable *>> unfreezeWeights(const OrderedModel &model,
                                                          const NeededGraph &graph, ModuleOp module,
                                                          const Training &training,
                                                          VariableTable &variables) {
  DenseSet<const GraphNode *> likely = findLikelyWeights(model, graph);
  std::vector<const GraphNode *> constants;
  std::vector<WeightCandidate> candidates;
  for (const NeededNode &node : graph.nodes) {
    if (!node.is(NodeRole::Constant) || !node.definition->read)
      continue;
    PartialType type = node.definition->declaredType(0);
    if (!type.dtype || !isFloat(*type.dtype))
      continue;
    std::string name = weightName(*node.definition);
    bool isScalar = type.shape && type.shape->empty();
    constants.push_back(node.definition);
    candidates.push_back({.name = name,
                          .variable = name,
                          .looksLikeWeights = !isScalar && likely.contains(node.definition)});
  }
  FailureOr<std::vector<size_t>> chosen =
      chooseWeights(module.getLoc(), candidates, training.weights);
  if (failed(chosen))
    return failure();

  std::vector<Variable *> weights;
  for (size_t position : *chosen) {
    const GraphNode &node = *constants[position];
    Location location = node.locate(*module.getContext());
    llvm::Expected<Array> value = node.read();
    if (!value)
      return emitError(location) << "cannot be read: " << llvm::toString(value.takeError());
    weights.push_back(&variables.define(weightName(node), location, *value));
    weights.back()->isTrained = true;
  }
  return weights;
}

static LogicalResult importTrainingStep(const OrderedModel &model, const NeededGraph &graph,
                                        FunctionContext &context, ModuleOp module,
                                        OutputTypes *types) {
  FunctionBuilder &function = context.function;
  FailureOr<std::vector<Variable *>> weights =
      unfreezeWeights(model, graph, module, *context.selected.training, function.variables);
  FunctionImporter importer(model, graph, context);
  if (failed(weights) || failed(importer.run({}, types)))
    return failure();
  function.addRequest(Role::Prediction, importer.result(*context.selected.loss));
  return function.finish();
}

static LogicalResult importRun(const OrderedModel &model, const NeededGraph &graph,
                               FunctionContext &context, ArrayRef<NamedTensor> fetches,
                               OutputTypes *types) {
  const ResolvedSelection &selected = context.selected;
  FunctionImporter importer(model, graph, context);
  if (failed(importer.run(selected.wrt, types)))
    return failure();
  for (const NamedTensor &fetch : fetches)
    context.function.addResult(fetch.name, importer.result(fetch));
  for (const auto &[role, of] : derivativesOf(selected))
    context.function.addRequest(role, importer.result(of));
  for (const NamedTensor &wrt : selected.wrt)
    context.function.addRequest(Role::Wrt, importer.result(wrt), wrt.name);
  return context.function.finish();
}

/// An op in a branch or a loop alone is left until it is reached: a constant may rule that out.
static LogicalResult checkOps(MLIRContext &context, ArrayRef<const NeededGraph *> graphs) {
  UnsupportedOps unsupported;
  auto note = [&](const GraphNode &node) {
    bool isUnsupported = node.support == GraphNode::Support::UnsupportedOp;
    if (isUnsupported)
      unsupported.add(node.op, node.name, node.locate(context));
    return isUnsupported;
  };
  bool wouldRun = false;
  for (const NeededGraph *graph : graphs) {
    for (const NeededNode &node : graph->nodes) {
      if (node.feed)
        continue;
      wouldRun |= note(*node.definition);
      llvm::for_each(llvm::make_pointee_range(node.definition->inside), note);
    }
  }
  if (wouldRun)
    unsupported.report();
  return failure(wouldRun);
}

OwningOpRef<ModuleOp> OrderedModel::import(MLIRContext &context, const ResolvedSelection &selected,
                                           OutputTypes *types) const {
  OwningOpRef<ModuleOp> module = ModuleOp::create(FileLineColLoc::get(&context, path, 0, 0));
  if (!selected.init.empty() || !selected.step.empty()) {
    emitError(module->getLoc()) << "--init and --step run TensorFlow's nodes; this " << format
                                << " has none to run for their effects";
    return nullptr;
  }

  // The results of each function, and the nodes that those need.
  auto plan = [&](std::vector<NamedTensor> results, std::vector<NamedTensor> effects) {
    return prune(
        graph,
        {.feeds = selected.feeds, .fetches = std::move(results), .step = std::move(effects)});
  };
  std::unique_ptr<NeededGraph> step = plan(selected.stepTensors().vec(), {});
  std::vector<RunFunction> functions = selected.runFunctions();
  auto runs = llvm::map_to_vector(functions, [&](const RunFunction &function) {
    std::vector<NamedTensor> results = selected.runTensors(function);
    return plan(results, effectsOf(selected, results));
  });

  std::vector<const NeededGraph *> all = {step.get()};
  llvm::append_range(all, llvm::map_range(runs, [](const auto &run) { return run.get(); }));
  if (failed(checkOps(context, all)))
    return nullptr;

  VariableTable variables;
  if (selected.training) {
    FunctionContext function(*module, "step", variables, selected);
    if (failed(importTrainingStep(*this, *step, function, *module, types)))
      return nullptr;
  }
  for (auto [wanted, needed] : llvm::zip_equal(functions, runs)) {
    FunctionContext function(*module, wanted.name, variables, selected);
    if (failed(importRun(*this, *needed, function, wanted.fetches, types)))
      return nullptr;
  }
  variables.declareIn(*module);
  return module;
}

LogicalResult OrderedModel::setWeights(MLIRContext &, const ResolvedSelection &,
                                       const llvm::StringMap<Array> &trained) {
  for (const auto &[name, value] : trained)
    newWeights[name] = value;
  return success();
}

std::unique_ptr<Checkpointer> OrderedModel::makeCheckpointer() {
  return makeArrayCheckpointer(newWeights);
}

llvm::Error OrderedModel::loadCheckpoint(StringRef prefix) {
  if (prefix.empty())
    return llvm::Error::success();
  llvm::Expected<llvm::StringMap<Array>> saved = readArrayCheckpoint(prefix);
  if (!saved)
    return saved.takeError();
  for (GraphNode &node : graph.nodes) {
    auto found = saved->find(weightName(node));
    if (found == saved->end() || node.role != NodeRole::Constant || !node.read)
      continue;
    const Array &value = found->second;
    if (PartialType type = node.declaredType(0);
        type.dtype != value.dtype() || !matches(type.shape, value.shape()))
      return fileError(prefix, "'" + found->first() + "' is " +
                                   describeType(value.dtype(), value.shape()) + " here, but " +
                                   type.str() + " in the model");
    node.read = [value]() -> llvm::Expected<Array> { return value; };
    newWeights[found->first()] = value;
  }
  checkpoint = prefix;
  return newWeights.empty() ? fileError(prefix, "this checkpoint has none of the model's weights")
                            : llvm::Error::success();
}

} // namespace ingot
