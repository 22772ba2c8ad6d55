// Ops that run subgraphs, and resource variables.

#include "compiler/formulas/Common.h"
#include "compiler/frontends/import/ControlFlow.h"
#include "compiler/frontends/tflite/VariableUses.h"
#include "compiler/frontends/tflite/ops/Table.h"

using llvm::ArrayRef;

namespace ingot::tflite {

static EdgeValues valuesFrom(Node &node, int64_t first) {
  return llvm::map_to_vector<1>(llvm::seq(first, std::max(first, node.numInputs())),
                                [&](int64_t index) { return node.value(index); });
}

static EdgeValues conditional(Node &node) {
  return importConditional(node.context, node.scalar(0, "condition"), [&](bool side) {
    return node.call(*node.definition.callees[side ? 0 : 1], valuesFrom(node, 1));
  });
}

/// An index that is out of range chooses the last branch.
static EdgeValues chooseBranch(Node &node, Tensor index, size_t first) {
  ArrayRef<const Subgraph *> branches = node.definition.callees;
  auto run = [&] { return node.call(*branches[first], valuesFrom(node, 1)); };
  if (first + 1 == branches.size())
    return run();
  return importConditional(node.context, equal(index, Dim(first)), [&](bool side) {
    return side ? run() : chooseBranch(node, index, first + 1);
  });
}

static EdgeValues caseEntry(Node &node) {
  // Each branch nests one level deeper.
  constexpr size_t kMaxBranches = 100;
  size_t count = node.definition.callees.size();
  if (!node.require(count > 0 && count <= kMaxBranches,
                    "needs from 1 to " + llvm::Twine(kMaxBranches) + " branches"))
    return {};
  return chooseBranch(node, node.scalar(0, "index"), 0);
}

static EdgeValues loop(Node &node) {
  auto condition = [&](ArrayRef<EdgeValue> values) {
    EdgeValues results = node.call(*node.definition.callees[0], values);
    const Tensor *flag = results.size() == 1 ? std::get_if<Tensor>(&results.front()) : nullptr;
    return flag ? *flag : node.fail("needs a condition that gives one boolean");
  };
  auto body = [&](ArrayRef<EdgeValue> values) {
    EdgeValues next = node.call(*node.definition.callees[1], values);
    node.require(next.size() == values.size(),
                 "needs a body that gives as many values as it takes");
    return next;
  };
  return importLoop(node.context, valuesFrom(node, 0), condition, body);
}

static EdgeValues variableHandle(Node &node) {
  VariableTable &variables = node.context.function.variables;
  std::string name = variableNameOf(node.definition);
  if (Variable *known = variables.find(name))
    return {known};
  return {&variables.add({.name = name,
                          .location = node.builder.getLoc(),
                          .isMutable = isEverWritten(node.file, name)})};
}

static Variable *variableOf(Node &node) {
  EdgeValue handle = node.value(0);
  if (auto *variable = std::get_if<Variable *>(&handle))
    return *variable;
  node.fail("needs a variable, not " + describe(handle));
  return nullptr;
}

static Tensor readVariable(Node &node) {
  Variable *variable = variableOf(node);
  if (!variable || !node.require(node.context.function.isSet(*variable),
                                 "reads '" + variable->name + "' before anything assigns it"))
    return node.invalid();
  return node.isInitializing && variable->value ? node.builder.constant(*variable->value)
                                                : node.context.function.read(*variable);
}

static EdgeValues assignVariable(Node &node) {
  Variable *variable = variableOf(node);
  Tensor value = node.stored(1);
  if (node.failed())
    return {};
  variable->dtype = variable->dtype.value_or(value.dtype());
  if (!node.isInitializing) {
    node.context.function.write(*variable, value);
    return {};
  }
  std::optional<Array> first = node.findConstant(value);
  if (node.require(first && first->dtype() == variable->dtype &&
                       matches(variable->shape, value.shape()),
                   "needs a constant of one type as the first value of '" + variable->name + "'")) {
    variable->shape = Shape(value.shape());
    variable->value = first;
  }
  return {};
}

void addControl(Table &table) {
  table.add("IF", conditional);
  table.add("STABLEHLO_CASE", caseEntry);
  table.add("WHILE STABLEHLO_WHILE", loop);
  table.add("STABLEHLO_COMPOSITE",
            [](Node &node) { return node.call(*node.definition.callees[0], valuesFrom(node, 0)); });
  table.add("CALL_ONCE", [](Node &node) {
    node.isInitializing = true;
    return node.call(*node.definition.callees[0], {});
  });
  table.add("VAR_HANDLE", variableHandle);
  table.add("READ_VARIABLE", readVariable);
  table.add("ASSIGN_VARIABLE", assignVariable);
}

} // namespace ingot::tflite
