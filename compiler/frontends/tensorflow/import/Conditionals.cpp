// Imports a conditional as an `scf.if`, or as just one branch if its predicate is a constant.

#include "compiler/frontends/import/RegionVariables.h"
#include "compiler/frontends/tensorflow/import/GraphImporter.h"
#include "compiler/frontends/tensorflow/import/ListLayout.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot {

Outputs GraphImporter::mergeOutputs(const FlatNode &merge, int input) {
  visit(merge);
  Outputs values = {passedInput(input)};
  if (merge.lastUsedPort > 0)
    values.emplace_back(builder.integer(DType::I32, input));
  return values;
}

void GraphImporter::importConditional(const Conditional &conditional) {
  visit(*conditional.fork);
  Tensor condition = predicate(conditional.predicate);
  if (builder.failed())
    return;
  std::optional<Array> known = findConstant(condition);
  if (!known) {
    importBranches(conditional, condition);
    return;
  }
  bool side = known->intAt(0) != 0;
  run(conditional.branches[side]);
  for (auto [merge, falseInput] : conditional.merges)
    setOutputs(*merge, mergeOutputs(*merge, falseInput ^ side));
}

/// Gives a list in a branch the least layout that holds `wanted` and is valid outside.
static void arrangeIn(IfBuilder &branches, bool side, Builder &builder, List &list,
                      const ListLayout &wanted) {
  branches.enter(side);
  list = arrange(builder, list, wanted.boundedBefore(branches.operation()));
  forgetSizesInside(branches.operation(), list);
}

void GraphImporter::joinOutputs(IfBuilder &branches, std::array<Output, 2> sides, Output &result) {
  for (bool side : {false, true}) {
    if (std::holds_alternative<Absent>(sides[!side])) {
      joinEscape(branches, side, result = sides[side]);
      return;
    }
  }
  if (auto *one = std::get_if<List>(&sides[0]), *other = std::get_if<List>(&sides[1]);
      one && other) {
    ListLayout both = ListLayout::of(*one) | ListLayout::of(*other);
    arrangeIn(branches, false, builder, *one, both);
    arrangeIn(branches, true, builder, *other, both);
    if (one->repeated != other->repeated)
      one->repeated.clear();
    if (one->elementShape != other->elementShape)
      one->elementShape.reset();
  }
  if (!haveSameKind(sides[0], sides[1]))
    builder.fail("needs branches that agree in type and rank, but they give " + describe(sides[1]) +
                 " and " + describe(sides[0]));
  if (builder.failed())
    return;
  result = sides[0];
  for (auto [ifFalse, ifTrue, part] :
       llvm::zip_equal(partsOf(sides[0]), partsOf(sides[1]), partsOf(result)))
    branches.join(*ifFalse, *ifTrue, *part);
}

void GraphImporter::joinEscape(IfBuilder &branches, bool side, Output &escape) {
  if (auto *list = std::get_if<List>(&escape))
    arrangeIn(branches, side, builder, *list, ListLayout::of(*list));
  for (Tensor *part : partsOf(escape))
    branches.escape(side, *part);
}

void GraphImporter::importBranches(const Conditional &conditional, Tensor condition) {
  IfBuilder branches(condition, sizes);
  BranchVariables states(*function.state);
  std::array<std::vector<Outputs>, 2> merged;
  for (bool side : {true, false}) {
    llvm::SaveAndRestore inner(function.state, &states.in(side));
    branches.enter(side);
    failingBlock = nullptr;
    run(conditional.branches[side]);
    for (auto [merge, falseInput] : conditional.merges)
      merged[side].push_back(mergeOutputs(*merge, falseInput ^ side));
    // What a branch that always fails would give is not computed, so it cannot mix a batch's rows.
    if (failingBlock == builder.getInsertionBlock())
      for (Outputs &values : merged[side])
        if (auto *tensor = std::get_if<Tensor>(&values.front()))
          *tensor = tensor->filled(0);
  }

  std::vector<Outputs> results = merged[0];
  for (auto [index, merge] : llvm::enumerate(conditional.merges)) {
    visit(*merge.first);
    for (auto [port, result] : llvm::enumerate(results[index]))
      if (!builder.failed())
        joinOutputs(branches, {merged[0][index][port], merged[1][index][port]}, result);
  }
  visit(*conditional.fork);
  for (bool side : {false, true})
    for (Edge edge : conditional.escapes[side])
      if (!builder.failed() && edge.port < std::ssize(outputs[edge.node->id]))
        joinEscape(branches, side, outputs[edge.node->id][edge.port]);
  states.finish(branches, builder);
  if (builder.failed())
    return;
  for (auto [merge, result] : llvm::zip_equal(conditional.merges, results))
    setOutputs(*merge.first, std::move(result));
}

} // namespace ingot
