// Builds the nodes of a flat graph into a function.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_GRAPHIMPORTER_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_GRAPHIMPORTER_H

#include "compiler/frontends/import/FunctionBuilder.h"
#include "compiler/frontends/tensorflow/import/LookupTables.h"
#include "compiler/frontends/tensorflow/import/Output.h"
#include "compiler/frontends/tensorflow/import/RankObservers.h"
#include "compiler/frontends/tensorflow/import/Schedule.h"
#include "compiler/frontends/tensorflow/import/Variables.h"
#include "dialect/SizeFinder.h"

#include <set>

namespace ingot {

class IfBuilder;

struct LoopPlan {
  /// By Carry: how many elements a list has room to gain.
  llvm::DenseMap<const FlatNode *, Dim> room{};
  /// The condition changes state, which the header of an `scf.while` cannot pass on. So it runs
  /// before the loop and at the end of the body instead.
  bool testsInBody = false;
};

/// Errors leave the function's builder failed.
class GraphImporter final : NodeContext {
public:
  GraphImporter(const Source &source, const ResolvedSelection &selected, const FlatGraph &graph,
                FunctionBuilder &function, Variables &variables);

  /// Makes a tensor, or the value that a variable has at the start, one that derivatives can be
  /// taken by. Must come before `run`.
  void watch(Edge edge);
  /// Says that the caller gets to see a tensor's shape. Must come before `run`.
  void expose(Edge edge) { exposed.insert(edge.node); }
  void run(const Steps &steps);

  /// The value of one of the graph's results. A variable is read. Moves the builder to the
  /// location of the edge's node.
  Tensor result(Edge edge);
  /// The same, but for a variable the value that was watched.
  Tensor watched(Edge edge);

  /// Whether the failure was at a node whose op is not supported. That is left to the caller to
  /// report, with all others like it.
  bool metUnsupportedOp() const { return hasMetUnsupportedOp; }
  void recordTypes(OutputTypes &types) const;

private:
  friend class LoopImporter;
  friend class RuleImporter;

  // NodeContext.
  int64_t numInputs() override { return std::ssize(current->inputs); }
  Tensor input(int64_t index) override;
  bool isComplex(int64_t index) override;
  Complex complexInput(int64_t index) override;
  std::optional<std::vector<std::string>> strings(int64_t index) override;
  std::optional<Tensor> decimals(int64_t index) override;
  void addDecimals(Tensor integers) override { added.emplace_back(Decimals{integers}); }
  const proto::FunctionDef *findFunction(llvm::StringRef name) override {
    return source.findFunction(name);
  }
  void addOutput(Complex output) override { added.emplace_back(output); }
  SizeFinder &sizeFinder() override { return sizes; }
  bool isRankObserved() override;
  Tensor readVariable(int64_t index) override;
  void writeVariable(int64_t index, Tensor value) override;
  void forwardInput(int64_t index) override { added.push_back(rawInput(index)); }
  Tensor advanceStream(const Dim &advance) override;
  Tensor instanceSeed() override;

  /// Makes a node the one that inputs and errors refer to.
  void visit(const FlatNode &node);
  Output outputAt(Edge edge);
  Output rawInput(int64_t index);
  /// Reads a reference to a variable, and leaves anything else as it is.
  Output dereference(Output output);
  /// An input as a node of control flow passes it on: only the `Ref` forms keep references.
  Output passedInput(int64_t index);
  Variable *variableInput(int64_t index);
  Tensor predicate(Edge edge);
  void setOutputs(const FlatNode &node, Outputs values);

  Outputs importNode(const FlatNode &node);
  Outputs importFeed(const FedTensor &feed);
  Outputs importList(const FlatNode &node);
  Outputs importFormula(const FlatNode &node);
  Outputs importText(const FlatNode &node);
  Outputs importPassingNode(const FlatNode &node);
  Outputs importCustomGradient(const FlatNode &node);
  Outputs importPullback(const FlatNode &node);
  /// Tells of a feed that the failing node's operand comes from, since its shape may be the cause.
  void explainShapes(mlir::Diagnostic &error);

  void importLoop(const Loop &loop);
  void importConditional(const Conditional &conditional);
  void importBranches(const Conditional &conditional, Tensor condition);
  Outputs mergeOutputs(const FlatNode &merge, int input);
  void joinOutputs(IfBuilder &branches, std::array<Output, 2> sides, Output &result);
  void joinEscape(IfBuilder &branches, bool side, Output &escape);

  const Source &source;
  const ResolvedSelection &selected;
  const FlatGraph &graph;
  FunctionBuilder &function;
  Variables &variables;
  Builder &builder;
  SizeFinder sizes;
  LookupTables tables;
  std::map<const Loop *, LoopPlan> loopPlans;
  /// How often a loop was thrown away for the shapes in it, and built again.
  int64_t reshapedLoops = 0;
  /// If the graph is the rule of a gradient: what it takes, and how many rules it is inside.
  llvm::ArrayRef<Output> arguments;
  int ruleNesting = 0;

  /// By id. A node in a branch that is never taken has none.
  std::vector<Outputs> outputs;
  std::set<Edge> watchedEdges;
  llvm::DenseSet<const FlatNode *> exposed;
  llvm::DenseMap<const Variable *, Tensor> watchedVariables;
  /// Found when it is first needed.
  std::optional<RankObservers> rankObservers;
  const FlatNode *current = nullptr;
  /// Outputs that the op table gave through the context.
  Outputs added;
  /// The last block that was found to end the call with an error whenever it runs.
  mlir::Block *failingBlock = nullptr;
  bool hasMetUnsupportedOp = false;
};

} // namespace ingot

#endif
