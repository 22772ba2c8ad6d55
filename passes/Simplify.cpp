#include "dialect/Evaluator.h"
#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"
#include "passes/simplify/Rules.h"
#include "passes/simplify/SizeArithmetic.h"

#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_SIMPLIFY
#include "passes/Passes.h.inc"

static bool isEmptyTensor(Value value) {
  return isa<RankedTensorType>(value.getType()) && sizeOf(value) == 0;
}

static Tensor emptyLike(Builder &builder, Value value) {
  IntVector shape = hasFixedShape(value) ? IntVector(fixedShapeOf(value)) : IntVector{0};
  return reshape(builder.constant(Array(dtypeOf(value), shape)), shapeOf(value));
}

/// Whether the op is what `emptyLike` makes, or any other constant.
static bool isFolded(Operation *op) {
  return isa<ConstantOp>(op) || (isa<ReshapeOp>(op) && !hasFixedShape(op->getResult(0)) &&
                                 op->getOperand(0).getDefiningOp<ConstantOp>());
}

/// Folds just what the other rules look at: empty tensors and scalars.
static Tensor foldTrivial(Builder &builder, Operation *op) {
  if (isFolded(op))
    return {};
  if (isEmptyTensor(op->getResult(0)))
    return emptyLike(builder, op->getResult(0));
  if (sizeOf(op->getResult(0)) != 1 || !canEvaluate(op))
    return {};
  SmallVector<Array> operands;
  for (Value operand : op->getOperands()) {
    auto constant = operand.getDefiningOp<ConstantOp>();
    if (!constant || sizeOf(operand) != 1)
      return {};
    operands.push_back(toArray(constant.getValue()));
  }
  return builder.constant(evaluate(op, operands));
}

static std::optional<bool> truthOf(Value condition) {
  if (auto predicate = condition.getDefiningOp<PredicateOp>())
    condition = predicate.getCondition();
  std::optional<Array> element = uniformElement(condition);
  return element ? std::optional(element->intAt(0) != 0) : std::nullopt;
}

static LogicalResult takeKnownBranch(scf::IfOp op, PatternRewriter &rewriter) {
  std::optional<bool> truth = truthOf(op.getCondition());
  if (!truth)
    return failure();
  SmallVector<Value> results;
  if (Block *branch = *truth ? op.thenBlock() : op.elseBlock()) {
    results = branch->getTerminator()->getOperands();
    rewriter.eraseOp(branch->getTerminator());
    rewriter.inlineBlockBefore(branch, op);
  }
  rewriter.replaceOp(op, results);
  return success();
}

static LogicalResult dropPassedCheck(CheckOp op, PatternRewriter &rewriter) {
  if (truthOf(op.getCondition()) != true)
    return failure();
  rewriter.eraseOp(op);
  return success();
}

using Rule = Tensor (*)(Builder &, Operation *);

/// A rule holds at all sizes, but formulas may not show that. The builder then pads an operand and
/// requires the rest of each call, or the result's shape is another formula. Neither is simpler.
static LogicalResult tryRule(Rule rule, Operation *op, PatternRewriter &rewriter) {
  Operation *previous = op->getPrevNode();
  Builder builder(op);
  Value simpler = rule(builder, op).value();
  SmallVector<Operation *> built;
  for (Operation *last = op->getPrevNode(); last != previous; last = last->getPrevNode())
    built.push_back(last);
  if (!simpler || simpler.getType() != op->getResult(0).getType() ||
      llvm::any_of(built, llvm::IsaPred<PadOp, RequireOp>)) {
    llvm::for_each(built, std::mem_fn(&Operation::erase));
    return failure();
  }
  for (Operation *added : llvm::reverse(built))
    rewriter.getListener()->notifyOperationInserted(added, {});
  rewriter.replaceOp(op, simpler);
  return success();
}

static LogicalResult applyRules(TensorOp op, bool exact, PatternRewriter &rewriter) {
  auto applies = [&](Rule rule) { return succeeded(tryRule(rule, op, rewriter)); };
  if (isEmptyTensor(op->getResult(0)))
    return success(applies(foldTrivial));
  return success(applies(foldTrivial) || applies(simplifyPointwise) || applies(simplifyMovement) ||
                 applies(simplifyCombination) || applies(simplifyLevels) ||
                 (!exact && applies(expandSmallPower)));
}

/// Takes out of conditionals and loops whatever need not pass through them.
static void simplifyControl(Operation *op) {
  Builder builder(op);
  if (auto choice = dyn_cast<scf::IfOp>(op)) {
    for (Value result : choice.getResults()) {
      SmallVector<Value, 2> sources = forwardedFrom(result);
      if (isEmptyTensor(result))
        result.replaceAllUsesWith(emptyLike(builder, result).value());
      else if (llvm::all_equal(sources))
        result.replaceAllUsesWith(sources.front());
    }
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    for (OpResult result : loop.getResults())
      if (isEmptyTensor(result))
        replaceCarried(loop, result.getResultNumber(), emptyLike(builder, result).value());
    bypassUnchangedValues(loop);
    hoistInvariants(loop, [](Operation *) { return true; });
  }
}

static void replaceEmptyArguments(func::FuncOp function) {
  if (function.isExternal())
    return;
  Builder builder(&function.front().front());
  for (Value argument : function.getArguments())
    if (isEmptyTensor(argument))
      argument.replaceAllUsesWith(emptyLike(builder, argument).value());
}

namespace {
struct ApplyRules : OpInterfaceRewritePattern<TensorOp> {
  ApplyRules(MLIRContext *context, bool exact) : OpInterfaceRewritePattern(context), exact(exact) {}
  LogicalResult matchAndRewrite(TensorOp op, PatternRewriter &rewriter) const override {
    return applyRules(op, exact, rewriter);
  }

  bool exact;
};

struct Simplify : impl::SimplifyBase<Simplify> {
  using Base::Base;

  /// Each round can expose more to the next, but models have little left after the second.
  static constexpr int kMaxRounds = 4;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    BlobReleaser blobs(module);
    RewritePatternSet rules(&getContext());
    rules.add<ApplyRules>(&getContext(), exact);
    rules.add(takeKnownBranch).add(dropPassedCheck);
    FrozenRewritePatternSet patterns(std::move(rules));
    // Upstream's folders and region clean-ups do not keep the form of loops.
    GreedyRewriteConfig config;
    config.setUseTopDownTraversal()
        .enableFolding(false)
        .enableConstantCSE(false)
        .setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);

    module.walk(replaceEmptyArguments);
    bool changed = true;
    for (int round = 0; changed && round < kMaxRounds; ++round) {
      tidy(module);
      // The IR is valid whether or not the rules have converged.
      std::ignore = applyPatternsGreedily(module, patterns, config, &changed);
    }
    if (changed)
      tidy(module);
    localizeViews(module);
  }

  static void tidy(ModuleOp module) {
    foldSizeArithmetic(module);
    module.walk(simplifyControl);
    eraseRedundantCode(module);
  }
};
} // namespace

} // namespace ingot
