// The host can evaluate any formula in sizes, and kernels take sizes as arguments. So once the
// number of a loop's iteration is a size, its counters and all that follows from them cost a device
// neither a launch nor a wait.

#include "compiler/formulas/Induction.h"
#include "compiler/formulas/Room.h"
#include "dialect/SizeFinder.h"
#include "dialect/Sizes.h"
#include "kernels/opencl/Attributes.h"
#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"
#include "passes/simplify/SizeArithmetic.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_COUNTONHOST
#include "passes/Passes.h.inc"

/// The uses through which the loop's condition compares `i32` scalars from before the loop: limits,
/// and the starts of counters.
static SmallVector<OpOperand *> findBounds(scf::WhileOp loop) {
  SmallVector<OpOperand *> bounds;
  for (Value term : termsOf(loop.getConditionOp().getCondition())) {
    auto test = term.getDefiningOp<CompareOp>();
    if (!test || !loop->isAncestor(test) || dtypeOf(test.getLhs()) != DType::I32)
      continue;
    for (OpOperand &side : test->getOpOperands()) {
      auto carried = dyn_cast<BlockArgument>(side.get());
      if (side.get().getParentBlock() != loop.getBeforeBody())
        bounds.push_back(&side);
      else if (carried)
        bounds.push_back(&loop->getOpOperand(carried.getArgNumber()));
    }
  }
  return bounds;
}

/// Counts the loop. Bounds that depend on data become sizes if that helps, which is one wait for
/// each in place of one for every iteration.
static std::optional<Induction> findInduction(scf::WhileOp loop) {
  SmallVector<std::pair<OpOperand *, Value>> replaced;
  Builder builder(loop);
  for (OpOperand *use : findBounds(loop)) {
    Tensor bound = builder.wrap(use->get());
    if (SizeFinder().find(bound.value()))
      continue;
    // A size is never negative.
    Dim shifted = builder.defineSize(cast(bound, DType::I64) - Dim(INT32_MIN), UINT32_MAX);
    replaced.emplace_back(use, bound.value());
    use->set(fromElements(builder, DType::I32, bound.shape(), {shifted + INT32_MIN}).value());
  }
  Induction induction(loop, {});
  if (induction.maxTrips() && induction.isExact())
    return induction;
  for (auto [use, original] : llvm::reverse(replaced))
    use->set(original);
  return std::nullopt;
}

namespace {
/// The definition that numbers a loop's iterations, and a requirement that always holds. That keeps
/// the sizes which the count needs alive, until `trips` is written down.
struct CountedLoop {
  DefineSizeOp trip;
  RequireOp keeper;
  Dim trips;
};
} // namespace

static std::optional<CountedLoop> count(scf::WhileOp loop) {
  // The condition will never be computed.
  if (!llvm::all_of(loop.getBeforeBody()->without_terminator(),
                    [](Operation &op) { return isMemoryEffectFree(&op); }))
    return std::nullopt;
  std::optional<Induction> induction = findInduction(loop);
  if (!induction)
    return std::nullopt;
  Dim trips = *induction->maxTrips();

  Builder builder(loop);
  builder.setInsertionPointToStart(loop.getAfterBody());
  // A name that can have only one value would be a number.
  Dim trip = builder.defineSize(builder.integer(DType::I64, 0), maximum(trips - 1, 1));
  auto definition = cast<DefineSizeOp>(*std::prev(builder.getInsertionPoint()));
  auto keeper = RequireOp::create(builder, trips - 1 - trip, "runs too often");
  auto replace = [&](Value value, Dims elements) {
    value.replaceAllUsesWith(
        fromElements(builder, dtypeOf(value), shapeOf(value), elements).value());
  };
  for (auto [argument, elements] :
       llvm::zip_equal(loop.getAfterArguments(), induction->valuesAt(trip)))
    if (elements)
      replace(argument, *elements);
  builder.setInsertionPoint(loop);
  for (OpResult result : loop.getResults())
    if (std::optional<Shape> elements = induction->finalValue(result.getResultNumber()))
      replace(result, *elements);

  builder.setInsertionPoint(loop.getConditionOp());
  loop.getConditionOp().getConditionMutable().set(
      PredicateOp::create(builder, builder.scalar(DType::Bool, 1).value()));
  return CountedLoop{definition, keeper, trips};
}

/// For an op whose value the host has, so that no kernel computes it.
static void forgetOperand(Operation *op) {
  Builder builder(op);
  Tensor unused = builder.wrap(op->getOperand(0));
  op->setOperand(0, builder.constant(Array(unused.dtype(), valuesOf(unused.shape()))).value());
}

/// Marks the predicates and the definitions whose operands follow from sizes.
static void markFormulas(ModuleOp module) {
  SizeFinder sizes;
  module.walk([&](Operation *op) {
    if (!isa<PredicateOp, DefineSizeOp>(op) || op->hasAttr(opencl::kTripsAttr))
      return;
    std::optional<Shape> formula = sizes.find(op->getOperand(0));
    if (!formula)
      return;
    op->setAttr(opencl::kFormulaAttr, toSizeAttr(op->getContext(), formula->front()));
    forgetOperand(op);
  });
}

namespace {
struct CountOnHost : impl::CountOnHostBase<CountOnHost> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // An inner loop may count up to a counter of an outer one.
    SmallVector<scf::WhileOp> loops;
    module.walk<WalkOrder::PreOrder>([&](scf::WhileOp loop) { loops.push_back(loop); });
    SmallVector<CountedLoop> counted;
    for (scf::WhileOp loop : loops)
      if (std::optional<CountedLoop> found = count(loop))
        counted.push_back(*found);
    if (!loops.empty()) {
      foldSizeArithmetic(module);
      eraseDeadCode(module);
    }
    for (auto [trip, keeper, trips] : counted) {
      trip->setAttr(opencl::kTripsAttr, toSizeAttr(&getContext(), trips));
      keeper.erase();
      forgetOperand(trip);
    }
    // Nothing after this looks for sizes that are no longer used.
    markFormulas(module);
  }
};
} // namespace

} // namespace ingot
