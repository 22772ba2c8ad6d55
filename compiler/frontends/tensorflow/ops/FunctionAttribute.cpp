#include "compiler/frontends/tensorflow/ops/FunctionAttribute.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/tensorflow/formats/GraphDefModel.h"
#include "compiler/frontends/tensorflow/ops/OpTable.h"
#include "dialect/SizeFinder.h"

using llvm::ArrayRef;
using llvm::StringRef;
using llvm::Twine;

namespace ingot {
namespace {

/// A comparator of several keys has some dozens. The limit ends cycles and recursion too.
constexpr int kMaxNodes = 1 << 10;

/// The context of a node that is nothing but a function of real tensors.
class PureContext final : public NodeContext {
public:
  PureContext(Builder &builder, Tensors inputs) : builder(builder), inputs(std::move(inputs)) {}

  int64_t numInputs() override { return std::ssize(inputs); }
  Tensor input(int64_t index) override { return index < numInputs() ? inputs[index] : refuse(); }
  SizeFinder &sizeFinder() override { return sizes; }
  bool isRankObserved() override { return true; }

  bool isComplex(int64_t) override { return false; }
  std::optional<std::vector<std::string>> strings(int64_t) override { return std::nullopt; }
  std::optional<Tensor> decimals(int64_t) override { return std::nullopt; }
  const proto::FunctionDef *findFunction(StringRef) override { return nullptr; }

  Complex complexInput(int64_t) override { return {refuse(), refuse()}; }
  void addDecimals(Tensor) override { refuse(); }
  void addOutput(Complex) override { refuse(); }
  Tensor readVariable(int64_t) override { return refuse(); }
  void writeVariable(int64_t, Tensor) override { refuse(); }
  void forwardInput(int64_t) override { refuse(); }
  Tensor advanceStream(const Dim &) override { return refuse(); }
  Tensor instanceSeed() override { return refuse(); }

private:
  Tensor refuse() { return builder.fail("has a function that is more than real arithmetic"); }

  Builder &builder;
  Tensors inputs;
  SizeFinder sizes;
};

/// One call of a function. It builds the nodes that the results need.
class Call {
public:
  Call(Node &owner, StringRef name, int &budget) : owner(owner), name(name), budget(budget) {}

  Tensors run(ArrayRef<Tensor> arguments) {
    const proto::FunctionDef *function = owner.context.findFunction(name);
    if (!function || function->signature().input_arg_size() != std::ssize(arguments))
      return {refuse("is missing, or does not take " + Twine(arguments.size()) + " arguments")};
    for (auto [parameter, argument] : llvm::zip(function->signature().input_arg(), arguments))
      built[parameter.name()] = {argument};
    for (const proto::NodeDef &node : function->node_def())
      nodes[node.name()] = &node;
    Tensors results;
    for (const auto &result : function->signature().output_arg()) {
      auto edge = function->ret().find(result.name());
      results.push_back(edge == function->ret().end() ? refuse("lacks a result")
                                                      : valueOf(edge->second));
    }
    return results;
  }

private:
  Tensor refuse(const Twine &problem) {
    return owner.fail("has a function, '" + printable(name) + "', that " + problem);
  }

  /// An edge is `argument` or `node:output:index`. Ops on scalars have one kind of output.
  Tensor valueOf(StringRef edge) {
    StringRef source = edge.split(':').first;
    if (!built.contains(source) && nodes.contains(source) && !owner.failed()) {
      Tensors outputs = build(*nodes.at(source));
      built[source] = outputs;
    }
    Tensors outputs = built.lookup(source);
    size_t index = 0;
    if ((edge.count(':') == 2 && edge.rsplit(':').second.getAsInteger(10, index)) ||
        index >= outputs.size())
      return refuse("has no tensor '" + printable(edge) + "'");
    return outputs[index];
  }

  Tensors build(const proto::NodeDef &definition) {
    if (--budget < 0)
      return {refuse("is too large, or goes round in a circle")};
    Tensors inputs;
    for (StringRef edge : definition.input())
      if (!edge.starts_with("^"))
        inputs.push_back(valueOf(edge));
    StringRef op = definition.op();
    if (op == "Identity" || op == "IdentityN" || owner.failed())
      return inputs;
    PureContext context(owner.builder, inputs);
    if (op == "PartitionedCall")
      return Call(owner, Node(definition, owner.builder, context).functionAttr("f"), budget)
          .run(inputs);
    if (!hasTableEntry(op))
      return {refuse("uses " + printable(op) + ", which is not supported there")};
    return importNode(definition, owner.builder, context);
  }

  Node &owner;
  StringRef name;
  int &budget;
  llvm::StringMap<const proto::NodeDef *> nodes;
  llvm::StringMap<Tensors> built;
};

} // namespace

ScalarFunction scalarFunctionAttr(Node &node, StringRef attribute, ArrayRef<DType> parameters,
                                  ArrayRef<DType> results) {
  StringRef name = node.functionAttr(attribute);
  int budget = kMaxNodes;
  return {node.builder, printable(name), parameters, results,
          [&](ArrayRef<Tensor> arguments) { return Call(node, name, budget).run(arguments); }};
}

} // namespace ingot
