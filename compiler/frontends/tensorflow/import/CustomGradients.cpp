// Imports what a graph says about its own gradients. A rule that cannot be had is no error here: it
// becomes an `ingot.no_derivative`, which is one only if a gradient reaches it.

#include "compiler/frontends/tensorflow/import/GraphImporter.h"
#include "dialect/Location.h"

using namespace mlir;

namespace ingot {

/// A Hessian needs the rules of the calls in a rule. A rule may call the function that it is the
/// gradient of, so there must be an end.
constexpr int kMaxRuleNesting = 3;

static SmallVector<Tensor *> floatsOf(MutableArrayRef<Output> outputs) {
  SmallVector<Tensor *> floats;
  for (Output &output : outputs)
    llvm::copy_if(partsOf(output), std::back_inserter(floats),
                  [](Tensor *part) { return isFloat(part->dtype()); });
  return floats;
}

static Tensors copiesOf(ArrayRef<Tensor *> tensors) {
  return llvm::map_to_vector<4>(tensors, [](Tensor *tensor) { return *tensor; });
}

/// Whether the node is that of `tf.nn.silu`, whose rule only saves memory: an IdentityN of
/// `x * sigmoid(beta * x)`, `x` and `beta`. Older versions have no `beta`.
static bool isSwish(const FlatNode &node) {
  int count = node.gradient->numInputs;
  if (node.def->op() != "IdentityN" || count < 2 || count > 3)
    return false;
  ArrayRef<Edge> inputs = ArrayRef(node.inputs).slice(count, count);
  Edge x = skipIdentities(inputs[1]);
  auto operandsOf = [](Edge edge, StringRef op) {
    const FlatNode *source = skipIdentities(edge).node;
    bool fits = source->kind == NodeKind::Formula && source->def->op() == op;
    return llvm::map_to_vector(fits ? ArrayRef(source->inputs) : ArrayRef<Edge>(), skipIdentities);
  };
  auto factorBesideX = [&](Edge product) -> std::optional<Edge> {
    SmallVector<Edge> factors = operandsOf(product, "Mul");
    if (factors.size() != 2 || !llvm::is_contained(factors, x))
      return std::nullopt;
    return factors[factors[0] == x ? 1 : 0];
  };
  std::optional<Edge> gate = factorBesideX(inputs[0]);
  SmallVector<Edge> logits = gate ? operandsOf(*gate, "Sigmoid") : SmallVector<Edge>();
  return logits.size() == 1 &&
         (logits[0] == x || (count == 3 && factorBesideX(logits[0]) == skipIdentities(inputs[2])));
}

/// What has the gradient that TensorFlow registers for the op `type`, where `gradient_override_map`
/// gives that to a node with these inputs. No tensor unless it is one of those that are lent so.
static Tensor findProxy(StringRef type, Tensor value, ArrayRef<Tensor> inputs) {
  if (type == "StopGradient" || type == "ZerosLike")
    return zerosLike(value);
  if (!llvm::all_of(inputs, [&](Tensor input) { return input.dtype() == value.dtype(); }))
    return {};
  if (inputs.size() == 1 && inputs[0].shape() == value.shape())
    return type == "Identity" ? inputs[0] : type == "Neg" ? -inputs[0] : Tensor();
  if (inputs.size() != 2 ||
      broadcastShapes(inputs[0].shape(), inputs[1].shape()) != Shape(value.shape()))
    return {};
  if (type == "Add" || type == "AddV2")
    return inputs[0] + inputs[1];
  return type == "Sub" ? inputs[0] - inputs[1] : type == "Mul" ? inputs[0] * inputs[1] : Tensor();
}

/// Imports one node of the kind `CustomGradient`.
class RuleImporter {
public:
  RuleImporter(GraphImporter &importer, const FlatNode &node);
  Outputs run();

private:
  /// Nothing, or why the rule cannot be used.
  std::optional<std::string> applyRule();
  bool applyProxy();
  /// Builds the rule, and gives its result for each of the node's inputs.
  Outputs callRule(ArrayRef<Tensor> seeds);
  void refuse(ArrayRef<Tensor> by, const Twine &problem);

  GraphImporter &importer;
  Builder &builder;
  const FlatNode &node;
  const CustomGradient &gradient;
  Outputs values, inputs, captures;
  /// The inputs, with its value in place of each variable.
  Outputs sources;
};

RuleImporter::RuleImporter(GraphImporter &importer, const FlatNode &node)
    : importer(importer), builder(importer.builder), node(node), gradient(*node.gradient) {
  for (int64_t index = 0; index < importer.numInputs(); ++index) {
    Outputs &group = index < gradient.numValues                        ? values
                     : index < gradient.numValues + gradient.numInputs ? inputs
                                                                       : captures;
    group.push_back(importer.dereference(importer.rawInput(index)));
  }
  sources = inputs;
  for (Output &source : sources)
    if (auto *handle = std::get_if<Reference>(&source);
        handle && importer.function.isSet(*handle->variable))
      source = importer.function.read(*handle->variable);
}

void RuleImporter::refuse(ArrayRef<Tensor> by, const Twine &problem) {
  for (Tensor *value : floatsOf(values))
    *value =
        refuseGradient(*value, by, "has the custom gradient '" + gradient.type + "', " + problem);
}

Outputs RuleImporter::callRule(ArrayRef<Tensor> seeds) {
  Outputs arguments = gradient.takesInputs ? inputs : Outputs();
  for (Output value : values) {
    for (Tensor *part : partsOf(value))
      *part = isFloat(part->dtype())                ? seeds.consume_front()
              : std::holds_alternative<List>(value) ? *part
                                                    : part->filled(0);
    arguments.push_back(value);
  }
  llvm::append_range(arguments, captures);

  Outputs gradients(inputs.size());
  std::unique_ptr<FlatGraph> graph =
      flattenRule(importer.source, node, static_cast<int>(arguments.size()));
  FailureOr<Steps> steps = graph ? findSchedule(*graph) : FailureOr<Steps>();
  if (failed(steps)) {
    abandon(builder);
    return gradients;
  }
  for (const FlatNode *step : graph->nodes) {
    builder.setLoc(step->location);
    if (step->kind == NodeKind::Unsupported)
      builder.fail("has an op that is not supported");
    else if (step->writesInput(0))
      builder.fail("changes a variable");
  }

  FunctionBuilder &function = importer.function;
  Definitions *outer = function.state;
  Definitions state{[outer](Variable &variable) { return outer->read(variable); }, outer};
  function.state = &state;
  GraphImporter inner(importer.source, importer.selected, *graph, function, importer.variables);
  inner.arguments = arguments;
  inner.ruleNesting = importer.ruleNesting + 1;
  inner.run(*steps);
  function.state = outer;
  builder.setLoc(node.location);
  if (!state.written.empty())
    builder.fail("draws random numbers for its gradient");
  if (graph->results.size() != gradient.targets.size() ||
      llvm::any_of(gradient.targets,
                   [&](int64_t to) { return to < 0 || to >= gradient.numInputs; }))
    builder.fail("needs one gradient for each input");
  if (!builder.failed())
    for (auto [target, result] : llvm::zip_equal(gradient.targets, graph->results))
      gradients[target] = inner.outputAt(result);
  return gradients;
}

std::optional<std::string> RuleImporter::applyRule() {
  if (!gradient.rule)
    return "whose rule is not in the file in a form that can be used; save the model with "
           "tf.saved_model.save, or give --ignore-custom-gradients if the rule is just the "
           "derivative";
  if (gradient.lacksCapture)
    return "whose rule uses a tensor that is not in this part of the graph";
  if (importer.ruleNesting == kMaxRuleNesting)
    return "and is nested too deep in the rules of others";

  Tensors misfits;
  auto rule = [&](ArrayRef<Tensor> seeds) {
    Outputs results = callRule(seeds);
    Tensors all;
    for (auto [source, result] : llvm::zip_equal(sources, results)) {
      Tensors parts = copiesOf(floatsOf(source));
      bool fits = haveSameType(source, result);
      if (!fits && !std::holds_alternative<Nothing>(result))
        llvm::append_range(misfits, parts);
      llvm::append_range(all, fits ? copiesOf(floatsOf(result)) : Tensors(parts.size()));
    }
    return all;
  };
  std::string problem;
  ScopedDiagnosticHandler catcher(builder.getContext(), [&](Diagnostic &error) {
    if (error.getSeverity() != DiagnosticSeverity::Error || !problem.empty())
      return;
    for (const NodeOrigin &origin : originsOf(error.getLocation()))
      problem = origin.describe() + " ";
    problem += error.str();
  });
  SmallVector<Tensor *> floats = floatsOf(values);
  Tensors results = customGradient(copiesOf(floats), copiesOf(floatsOf(sources)), rule);
  if (builder.failed()) {
    builder.recover();
    return "whose rule cannot be compiled: " + problem;
  }
  for (auto [value, result] : llvm::zip_equal(floats, results))
    *value = result;
  if (!misfits.empty())
    refuse(misfits, "whose rule gives a gradient of another type or shape than its input's");
  return std::nullopt;
}

bool RuleImporter::applyProxy() {
  auto isReal = [](const Output &output) {
    return std::holds_alternative<Tensor>(output) && isFloat(std::get<Tensor>(output).dtype());
  };
  if (values.size() != 1 || !isReal(values[0]) || !llvm::all_of(sources, isReal))
    return false;
  Tensor &value = std::get<Tensor>(values[0]);
  Tensor proxy = findProxy(gradient.type, value, copiesOf(floatsOf(sources)));
  if (proxy)
    value = surrogate(value, proxy);
  return static_cast<bool>(proxy);
}

Outputs RuleImporter::run() {
  if (builder.failed() || floatsOf(values).empty() || applyProxy())
    return values;
  std::optional<std::string> problem = applyRule();
  if (problem && !isSwish(node))
    refuse(copiesOf(floatsOf(sources)), *problem);
  return values;
}

Outputs GraphImporter::importCustomGradient(const FlatNode &node) {
  return RuleImporter(*this, node).run();
}

Outputs GraphImporter::importPullback(const FlatNode &node) {
  // The gradient of this sum by each result is that result's seed.
  Tensor total = builder.scalar(DType::F64, 0);
  for (int64_t index = node.number; index < numInputs(); index += 2)
    if (Tensor result = input(index); isFloat(result.dtype()))
      total = total + cast(reduceAll(Binary::Add, result * input(index + 1)), DType::F64);
  Tensors arguments;
  for (int64_t index = 0; index < node.number; ++index)
    arguments.push_back(input(index));
  Tensors gradients = gradient(total, arguments);
  return {gradients.begin(), gradients.end()};
}

} // namespace ingot
