#include "dialect/Access.h"
#include "dialect/Sizes.h"
#include "kernels/Attention.h"
#include "kernels/cpu/BandChain.h"
#include "kernels/cpu/WinogradChain.h"
#include "passes/Passes.h"

using namespace mlir;

namespace ingot {

#define GEN_PASS_DEF_VERIFYPHASE
#include "passes/Passes.h.inc"

/// Why the op must not be there, or null.
using Fault = const char *;

static Fault findFaultInLowered(Operation *op) {
  if (accumulates(op) && isNarrowFloat(dtypeOf(op->getResult(0))))
    return "accumulates in a narrow float";
  auto conv = dyn_cast<ConvOp>(op);
  if (conv && (conv.getGroups() == 1 || shapeOf(conv.getInput()).back() != shapeOf(conv).back()))
    return "should be a product";
  return nullptr;
}

static bool isChain(ArrayRef<Operation *> anchors) {
  if (FusedAttention::endingIn(anchors.back()))
    return anchors.size() == FusedAttention::kAnchors;
  if (WinogradChain::endingIn(anchors.back()))
    return anchors.size() == WinogradChain::kAnchors;
  return BandChain::of(anchors).has_value();
}

static Fault findFaultInFusion(FusionOp fusion) {
  auto anchors = llvm::filter_to_vector(llvm::make_pointer_range(*fusion.getBody()), isAnchor);
  if (anchors.size() > 1 && !llvm::all_of(anchors, llvm::IsaPred<ReduceOp>))
    return isChain(anchors) ? nullptr : "has several anchors";
  if (anchors.empty() || anchors.front()->hasTrait<trait::TakesEpilogue>())
    return nullptr;
  return llvm::equal(fusion.getBody()->getTerminator()->getOperands(),
                     anchors.front()->getResults())
             ? nullptr
             : "has an epilogue that its anchor does not take";
}

static Fault findFaultInFused(Operation *op) {
  if (auto fusion = dyn_cast<FusionOp>(op))
    return findFaultInFusion(fusion);
  bool computes = isa<TensorOp>(op) && !isa<ConstantOp, ReshapeOp>(op);
  return computes && !isa<FusionOp>(op->getParentOp()) ? "is outside any fusion" : nullptr;
}

static bool isInKernel(Operation *op) {
  auto function = op->getParentOfType<func::FuncOp>();
  return function && function.isPrivate();
}

static Fault findFault(Operation *op, Phase phase) {
  if (phase < Phase::Lowered && op->hasTrait<trait::Scheduling>())
    return "says how the graph runs";
  if (phase >= Phase::Differentiated && op->hasTrait<trait::Request>())
    return "still asks for a derivative";
  if (phase >= Phase::Decomposed && op->hasTrait<trait::Composite>())
    return "is a composite";
  if (Fault fault = phase >= Phase::Lowered ? findFaultInLowered(op) : nullptr)
    return fault;
  if (phase == Phase::Fused)
    return findFaultInFused(op);
  bool mayBeTensor = phase < Phase::Planned || (phase == Phase::Planned && isInKernel(op));
  if (!mayBeTensor && llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return "still gives a tensor";
  return nullptr;
}

/// The first op that uses a size outside the scope of its name. A tensor that left the block which
/// defines one would be the result of such an op.
static Operation *findUseOutOfScope(Block &block, Shape names) {
  auto isInScope = [&](const Dim &name) { return llvm::is_contained(names, name); };
  for (Operation &op : block) {
    if (!llvm::all_of(namesIn(&op), isInScope))
      return &op;
    if (auto definition = dyn_cast<DefineSizeOp>(op))
      names.push_back(definition.getSize());
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        if (Operation *user = findUseOutOfScope(inner, names))
          return user;
  }
  return nullptr;
}

namespace {
struct VerifyPhase : impl::VerifyPhaseBase<VerifyPhase> {
  using Base::Base;

  void runOnOperation() override {
    markAllAnalysesPreserved();
    WalkResult walk = getOperation().walk([&](Operation *op) {
      Fault fault = findFault(op, phase);
      return fault ? report(op, fault) : WalkResult::advance();
    });
    // From then on the size table holds the names.
    if (walk.wasInterrupted() || phase >= Phase::Planned)
      return;
    for (auto function : getOperation().getOps<func::FuncOp>())
      for (Block &body : function.getBody())
        if (Operation *user = findUseOutOfScope(body, givenSizesOf(function)))
          report(user, "uses a size that is neither given nor defined there");
  }

  WalkResult report(Operation *op, Fault fault) {
    op->emitOpError(fault) << ", which its phase rules out; this is a fault in ingot, so please "
                              "report it";
    signalPassFailure();
    return WalkResult::interrupt();
  }
};
} // namespace

} // namespace ingot
