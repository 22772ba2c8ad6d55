#include "compiler/view/Inspect.h"

#include "compiler/files/Diagnostics.h"
#include "dialect/Flops.h"
#include "dialect/FunctionNames.h"
#include "dialect/Ops.h"
#include "dialect/Sizes.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace ingot {

static void listSignatures(const Analysis &analysis, Inspection &result) {
  auto describe = [&](const std::pair<std::string, std::string> &entry) {
    std::optional<GraphTensor> tensor = analysis.model.graph.find(entry.second);
    return Inspection::Tensor{entry.first, tensor ? tensor->name() : entry.second,
                              tensor ? tensor->declaredType() : PartialType()};
  };
  for (const auto &[key, signature] : analysis.model.signatures) {
    // One with no key only lists the graph's own inputs and outputs.
    if (key.empty())
      continue;
    llvm::append_range(result.signatures[key].inputs, llvm::map_range(signature.inputs, describe));
    llvm::append_range(result.signatures[key].outputs,
                       llvm::map_range(signature.outputs, describe));
  }
}

/// Null unless the model imports.
static func::FuncOp findImported(Analysis &analysis, const RunFunction &function) {
  return analysis.module ? findFunction(*analysis.module, function.name) : nullptr;
}

static PartialType typeOfResult(func::FuncOp function, const NamedTensor &fetch) {
  for (unsigned index : llvm::seq(function ? function.getNumResults() : 0))
    if (auto name = function.getResultAttrOfType<StringAttr>(index, kNameAttr);
        name && name == fetch.name)
      return {dtypeOf(function.getResultTypes()[index]),
              Shape(shapeOf(function.getResultTypes()[index]))};
  return fetch.tensor.declaredType();
}

static void listTensors(Analysis &analysis, Inspection &result) {
  const ResolvedSelection &selected = analysis.selected;
  for (const FedTensor &input : analysis.inputs) {
    bool isState = containsBy(selected.states, input.name, &StatePair::feed);
    result.inputs.push_back({analysis.qualifiedName(input), input.tensor.name(), input.type(),
                             isState          ? "state"
                             : input.constant ? "constant"
                                              : ""});
  }
  for (const RunFunction &function : selected.runFunctions())
    for (const NamedTensor &fetch : function.fetches)
      result.outputs.push_back({analysis.qualify(function, fetch.name), fetch.tensor.name(),
                                typeOfResult(findImported(analysis, function), fetch),
                                analysis.isState(fetch) ? "state" : ""});
  Shape sizes = selected.sizes;
  for (const Inspection::Tensor &output : result.outputs)
    llvm::append_range(sizes, output.type.shape.value_or(Shape()));
  result.sizes = namesIn(sizes);
}

static void forEachNode(const Graph &graph, function_ref<void(const GraphNode &)> visit) {
  llvm::for_each(graph.nodes, visit);
  llvm::for_each(graph.innerNodes, visit);
}

/// Where the needed nodes cannot be told, all count as needed. Fed nodes do only if they are
/// inputs.
static void forEachNeededNode(const Analysis &analysis,
                              function_ref<void(const GraphNode &, StringRef name)> visit) {
  if (!analysis.needed)
    return forEachNode(analysis.model.graph,
                       [&](const GraphNode &node) { visit(node, node.name); });
  llvm::StringSet<> seen;
  for (const NeededNode &node : analysis.needed->nodes) {
    if ((node.feed && node.definition->role != NodeRole::Input) || !seen.insert(node.name).second)
      continue;
    visit(*node.definition, node.name);
    for (const GraphNode *inner : node.definition->inside)
      visit(*inner, inner->name);
  }
}

static void countOps(const Analysis &analysis, Inspection &result) {
  forEachNode(analysis.model.graph, [&](const GraphNode &node) {
    Inspection::OpUse &use = result.ops[node.op.str()];
    ++result.nodes;
    if (use.total++ != 0)
      return;
    use.example = node.name;
    use.isSupported = node.support != GraphNode::Support::UnsupportedOp;
  });
  forEachNeededNode(analysis, [&](const GraphNode &node, StringRef name) {
    if (Inspection::OpUse &use = result.ops[node.op.str()]; use.needed++ == 0)
      use.example = name;
  });
}

static void countParameters(const Analysis &analysis, Inspection &result) {
  auto count = [&](const PartialType &type) {
    if (!type.dtype || !type.shape || findShapeProblem(*type.shape))
      return;
    result.parameters += product(*type.shape).highest();
    result.parameterBytes += product(*type.shape).highest() * bytesOf(*type.dtype);
  };
  DenseSet<const GraphNode *> needed;
  forEachNeededNode(analysis, [&](const GraphNode &node, StringRef) {
    if (!needed.insert(&node).second || node.role != NodeRole::Constant)
      return;
    // Bytes are quantised weights, and wider integers are sizes and indices.
    PartialType type = node.declaredType(0);
    if (type.dtype && (isFloat(*type.dtype) || bytesOf(*type.dtype) == 1) && type.shape &&
        !type.shape->empty())
      count(type);
  });
  for (const GraphNode &node : analysis.model.graph.nodes) {
    if (node.role != NodeRole::Variable)
      continue;
    result.variables.push_back(
        {node.name.str(), variableType(node), node.read != nullptr, needed.contains(&node)});
    if (needed.contains(&node))
      count(result.variables.back().type);
  }
}

/// Leaves out what depends on constants alone, which the compiler computes once.
static void countArithmetic(func::FuncOp function, Inspection &result) {
  DenseSet<Value> constants;
  Dim total = result.flops.value_or(0);
  function.walk([&](Operation *op) {
    if (isa<scf::IfOp, scf::WhileOp>(op))
      result.hasControlFlow = true;
    else if (llvm::all_of(op->getOperands(),
                          [&](Value operand) { return constants.contains(operand); }))
      constants.insert_range(op->getResults());
    else
      total += countFlops(op).highest();
  });
  result.flops = total.value();
}

static bool namesSomething(const Selection &selection) {
  return !selection.signatures.empty() || !selection.states.empty() ||
         !selection.constants.empty() || !selection.feeds.empty() || !selection.fetches.empty() ||
         !selection.init.empty() || !selection.step.empty() || !selection.wrt.empty();
}

llvm::Expected<Inspection> inspect(const Model &model, const Selection &selection, StringRef path,
                                   StringRef checkpoint) {
  Analysis analysis(model, selection);
  DiagnosticCollector diagnostics(analysis.context);
  if (succeeded(analysis.select())) {
    if (succeeded(analysis.trace()))
      initializeIfNeeded(analysis);
    analysis.tryImport();
  } else if (namesSomething(selection)) {
    return diagnostics.takeError();
  } else if (model.signatures.size() > 1) {
    // None of them is the default, so show the first.
    Selection first = selection;
    first.signatures = {model.signatures.begin()->first};
    return inspect(model, first, path, checkpoint);
  } else {
    // Nothing looks like a result, but the inputs can still be shown.
    for (const GraphNode &node : model.graph.nodes)
      if (GraphTensor tensor{&node}; node.role == NodeRole::Input)
        analysis.inputs.push_back({{tensor.name(), tensor}});
  }

  Inspection result{model.path, model.format, model.checkpoint};
  result.functions = model.graph.numFunctions;
  listSignatures(analysis, result);
  listTensors(analysis, result);
  countOps(analysis, result);
  countParameters(analysis, result);
  for (const RunFunction &function : analysis.selected.runFunctions())
    if (func::FuncOp imported = findImported(analysis, function))
      countArithmetic(imported, result);
  for (Message error : diagnostics.takeErrors()) {
    error.notes.clear();
    result.problems.push_back(error.str());
  }
  result.suggestion = suggestCommand(analysis, path, checkpoint);
  return result;
}

} // namespace ingot
