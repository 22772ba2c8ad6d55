#include "passes/Epilogue.h"

#include "dialect/Access.h"
#include "passes/differentiate/GradientLocation.h"

#include <set>

using namespace mlir;

namespace ingot {

/// Room for any activation and an optimizer's update.
constexpr size_t kMaxEpilogueOps = 48;

static bool isNonlinear(Operation *op) {
  if (auto unary = dyn_cast<UnaryOp>(op))
    return unary.getFunction() != Unary::Neg;
  if (auto binary = dyn_cast<BinaryOp>(op))
    return llvm::is_contained({Binary::Max, Binary::Min, Binary::Pow}, binary.getFunction());
  return isa<SelectOp>(op);
}

/// An op that takes a statistic of whole rows belongs with the reduction that makes it.
static bool usesReduction(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    return possibly(sizeOf(withoutViews(operand)) < sizeOf(operand)) &&
           withoutViews(operand).getDefiningOp<ReduceOp>();
  });
}

Epilogue::Epilogue(Operation *anchor, llvm::DenseSet<Operation *> &claimed) : anchor(anchor) {
  auto isEarlier = [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); };
  std::set<Operation *, decltype(isEarlier)> waiting;
  auto addUsers = [&](Operation *op) {
    for (Operation *user : op->getUsers())
      waiting.insert(anchor->getBlock()->findAncestorOpInBlock(*user));
  };

  // Follow the users in order. Wherever no other is waiting, all paths have met in one value.
  SmallVector<Operation *> followed;
  addUsers(anchor);
  while (!waiting.empty() && followed.size() < kMaxEpilogueOps) {
    Operation *next = *waiting.begin();
    if (!keepsPositions(next) || claimed.contains(next) || usesReduction(next))
      break;
    waiting.erase(waiting.begin());
    followed.push_back(next);
    if (waiting.empty() && !isFree(next))
      ops = followed;
    addUsers(next);
  }
  claimed.insert_range(ops);

  auto *nonlinear = llvm::find_if(followed, isNonlinear);
  if (nonlinear == followed.end())
    return;
  if (llvm::is_contained(ops, *nonlinear)) {
    activation = *nonlinear;
    return;
  }
  unfusedActivation = *nonlinear;
  // An activation that is spelt in several ops may have any of their values in its derivative.
  for (Operation *op : llvm::concat<Operation *const>(ArrayRef(anchor), followed)) {
    if (auto user = llvm::find_if(op->getUsers(), isInGradient); user != op->user_end()) {
      otherUser = *user;
      return;
    }
  }
  Operation *input = last();
  while (input->hasOneUse() && isa<ReshapeOp>(*input->user_begin()))
    input = *input->user_begin();
  for (Operation *user : input->getUsers()) {
    user = anchor->getBlock()->findAncestorOpInBlock(*user);
    if (!otherUser || isEarlier(otherUser, user))
      otherUser = user;
  }
}

} // namespace ingot
