// Imports a conditional as an `scf.if`, or as just one of its branches.

#include "compiler/files/Diagnostics.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/frontends/import/ControlFlow.h"
#include "compiler/frontends/import/HeldDiagnostics.h"
#include "compiler/frontends/import/RegionVariables.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace ingot {
namespace {

class ConditionalImporter {
public:
  ConditionalImporter(FunctionContext &context, Tensor condition)
      : context(context), builder(context.function.builder), location(builder.getLoc()),
        condition(condition), variables(*context.function.state), op(condition, context.finder) {}

  EdgeValues run(function_ref<EdgeValues(bool)> buildBranch);

private:
  struct Branch {
    EdgeValues results;
    HeldDiagnostics diagnostics;
    bool hasFailed = false;
  };

  void build(bool side, function_ref<EdgeValues(bool)> buildBranch);
  /// Puts one branch in the place of the conditional. `why` is what keeps a call from the other.
  EdgeValues keepOnly(bool side, const Twine &why);
  /// The first two results that differ in their ranks, as words.
  std::optional<std::string> findRankConflict() const;
  /// Has `op.finish` complete `result`.
  void join(std::array<EdgeValue, 2> sides, EdgeValue &result);
  EdgeValues joinBranches();

  FunctionContext &context;
  Builder &builder;
  Location location;
  Tensor condition;
  BranchVariables variables;
  IfBuilder op;
  std::array<Branch, 2> branches;
};

} // namespace

void ConditionalImporter::build(bool side, function_ref<EdgeValues(bool)> buildBranch) {
  Branch &branch = branches[side];
  llvm::SaveAndRestore state(context.function.state, &variables.in(side));
  op.enter(side);
  branch.diagnostics =
      holdDiagnostics(builder.getContext(), [&] { branch.results = buildBranch(side); });
  branch.hasFailed = builder.failed();
  builder.recover();
  builder.setLoc(location);
}

EdgeValues ConditionalImporter::keepOnly(bool side, const Twine &why) {
  std::string problem =
      ("cannot take the branch for " + Twine(side ? "false" : "true") + ", " + why).str();
  emitWarning(location, problem + "; a call that needs that branch fails");
  op.leave();
  ensure(side ? condition : ~condition, problem, context.finder);
  op.inlineBranch(side);
  context.finder = {};
  release(std::move(branches[side].diagnostics));
  variables.keep(side);
  return branches[side].results;
}

std::optional<std::string> ConditionalImporter::findRankConflict() const {
  for (auto [ifFalse, ifTrue] : llvm::zip(branches[0].results, branches[1].results))
    if (const auto *one = std::get_if<Tensor>(&ifFalse), *other = std::get_if<Tensor>(&ifTrue);
        one && other && one->rank() != other->rank())
      return describe(ifTrue) + " and " + describe(ifFalse);
  return std::nullopt;
}

void ConditionalImporter::join(std::array<EdgeValue, 2> sides, EdgeValue &result) {
  auto *one = std::get_if<Sequence>(&sides[0]), *other = std::get_if<Sequence>(&sides[1]);
  if (one && other && (one->rows || !haveSameKind(sides[0], sides[1]))) {
    SequenceLayout layout = commonLayout({*one, *other})->boundedBefore(op.operation());
    for (bool side : {false, true}) {
      op.enter(side);
      sides[side] = stacked(builder, side ? *other : *one, layout);
    }
  }
  if (!haveSameKind(sides[0], sides[1])) {
    result = Unavailable{"either " + describe(sides[1]) + " or " + describe(sides[0]) +
                         ", by the branch that runs"};
    return;
  }
  result = sides[0];
  for (auto [ifFalse, ifTrue, part] :
       llvm::zip_equal(partsOf(sides[0]), partsOf(sides[1]), partsOf(result)))
    op.join(*ifFalse, *ifTrue, *part);
}

EdgeValues ConditionalImporter::joinBranches() {
  auto &[ifFalse, ifTrue] = branches;
  if (ifFalse.results.size() != ifTrue.results.size())
    builder.fail("has branches with " + Twine(ifTrue.results.size()) + " and " +
                 Twine(ifFalse.results.size()) + " results");
  EdgeValues results(ifTrue.results.size());
  for (size_t index = 0; index < results.size() && !builder.failed(); ++index)
    join({ifFalse.results[index], ifTrue.results[index]}, results[index]);

  variables.finish(op, builder);
  return results;
}

EdgeValues ConditionalImporter::run(function_ref<EdgeValues(bool)> buildBranch) {
  build(true, buildBranch);
  build(false, buildBranch);
  for (bool side : {true, false}) {
    if (!branches[side].hasFailed)
      continue;
    HeldDiagnostics &held = branches[side].diagnostics;
    auto error = llvm::find_if(
        held, [](const Diagnostic &one) { return one.getSeverity() == Severity::Error; });
    if (error != held.end() && !branches[!side].hasFailed)
      return keepOnly(!side, "where " + toMessage(*error).text);
    release(std::move(held));
    abandon(builder);
    return {};
  }

  // PyTorch exports `x.squeeze(0)` so. The branch for a size of one is the special case.
  std::optional<Shape> flag = context.finder.find(condition.value());
  if (std::optional<std::string> conflict = flag ? findRankConflict() : std::nullopt) {
    Dim atLargest = flag->front().substitute([](const Dim &name) { return name.highest(); });
    return keepOnly(atLargest != 0, "as the branches give different ranks: " + *conflict);
  }
  for (bool side : {true, false})
    release(std::move(branches[side].diagnostics));
  return joinBranches();
}

Tensor toCondition(Tensor x) {
  if (x.dtype() != DType::Bool || never(equal(x.size(), 1)))
    return x.builder().fail("needs one boolean as its condition, not " + describe(EdgeValue(x)));
  return reshape(x, {});
}

EdgeValues importConditional(FunctionContext &context, Tensor condition,
                             function_ref<EdgeValues(bool)> branch) {
  Builder &builder = context.function.builder;
  if (builder.failed() || !(condition = toCondition(condition)))
    return {};
  Location location = builder.getLoc();
  std::optional<Array> known = context.finder.findConstant(condition.value());
  EdgeValues results =
      known ? branch(known->intAt(0) != 0) : ConditionalImporter(context, condition).run(branch);
  builder.setLoc(location);
  return builder.failed() ? EdgeValues() : results;
}

} // namespace ingot
