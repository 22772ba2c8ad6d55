#include "passes/Chains.h"

#include "kernels/Attention.h"
#include "kernels/cpu/BandChain.h"
#include "kernels/cpu/WinogradChain.h"

using namespace mlir;

namespace ingot {

namespace {
class Merger {
public:
  explicit Merger(std::vector<Group> &groups) : groups(groups) {
    for (Group &group : groups)
      for (Operation *op : group)
        groupOf[op] = &group;
  }

  /// Calls `visit` with the last anchor of each group, and then drops the groups that it emptied.
  void forEachAnchor(function_ref<void(Operation *)> visit) {
    for (Group &group : groups)
      if (auto anchor = llvm::find_if(llvm::reverse(group), isAnchor); anchor != group.rend())
        visit(*anchor);
    llvm::erase_if(groups, [](const Group &group) { return group.empty(); });
  }

  /// Moves the groups of `inner` into that of `last`, unless the result would have other anchors
  /// than those among these ops, or the groups have results that the merged kernel could not store.
  bool merge(const llvm::SetVector<Operation *> &inner, Operation *last) {
    Group *host = groupOf.lookup(last);
    llvm::SetVector<Group *> earlier(llvm::from_range, llvm::map_range(inner, [&](Operation *op) {
                                       return groupOf.lookup(op);
                                     }));
    if (earlier.contains(nullptr))
      return false;
    earlier.remove(host);
    auto isInChain = [&](Operation *op) { return op == last || inner.contains(op); };
    auto staysInside = [&](Operation *user) {
      return isInChain(user) || earlier.contains(groupOf.lookup(user));
    };
    Group merged = *host;
    for (Group *group : earlier) {
      for (Operation *op : *group)
        if (!llvm::all_of(op->getUsers(), staysInside) || (isAnchor(op) && !isInChain(op)))
          return false;
      llvm::append_range(merged, *group);
    }
    if (merged.size() > kMaxKernelOps)
      return false;
    llvm::sort(merged, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
    for (Operation *op : merged)
      std::exchange(groupOf[op], host)->clear();
    *host = std::move(merged);
    return true;
  }

  /// Takes `views` from the group that reads through them, and has that of `source` store the last.
  void storeThrough(Operation *source, ArrayRef<Operation *> views) {
    Group *host = groupOf.lookup(source);
    for (Operation *view : views) {
      if (Group *reader = std::exchange(groupOf[view], host))
        llvm::erase(*reader, view);
      host->push_back(view);
    }
  }

  const Group *find(Operation *op) const { return groupOf.lookup(op); }

private:
  std::vector<Group> &groups;
  llvm::DenseMap<Operation *, Group *> groupOf;
};
} // namespace

llvm::DenseSet<Operation *> findAttentionOps(Block &block) {
  llvm::DenseSet<Operation *> ops;
  for (Operation &op : block)
    if (std::optional<FusedAttention> attention = FusedAttention::endingIn(&op))
      ops.insert_range(llvm::make_filter_range(attention->inner, std::not_fn(isFree)));
  return ops;
}

void mergeAttention(std::vector<Group> &groups, bool remarks) {
  Merger merger(groups);
  merger.forEachAnchor([&](Operation *anchor) {
    std::optional<FusedAttention> attention = FusedAttention::endingIn(anchor);
    if (!attention)
      return;
    bool isMerged = merger.merge(attention->inner, anchor);
    if (isMerged)
      merger.storeThrough(anchor, attention->findRowMoves());
    if (remarks)
      emitRemark(anchor->getLoc())
          << (isMerged ? "attention is one kernel, with a running softmax"
                       : "attention stays several kernels: too much is computed with its scores");
  });
}

/// The values that become scratch, if the groups were merged.
static SmallVector<Value> mergeWinograd(Merger &merger, Operation *anchor, const Target &target) {
  std::optional<WinogradChain> chain = WinogradChain::endingIn(anchor);
  if (!chain || !chain->isWorthOneKernel(target))
    return {};
  llvm::SetVector<Operation *> inner;
  inner.insert_range(std::array<Operation *, 3>{
      chain->input, chain->product->getOperand(0).getDefiningOp(), chain->product});
  if (!merger.merge(inner, anchor))
    return {};
  return {chain->input, chain->product};
}

/// Likewise, with the group that gives `anchor` its input in the order in which it is stored.
static SmallVector<Value> mergeBands(Merger &merger, Operation *anchor, const Target &target) {
  if (!isa<ConvOp, PoolOp, PackedMatMulOp>(anchor))
    return {};
  llvm::SetVector<Operation *> inner;
  Value carrier = anchor->getOperand(0);
  for (; merger.find(carrier.getDefiningOp()) == merger.find(anchor);
       carrier = inner.back()->getOperand(0)) {
    if (!carrier.hasOneUse() || !keepsPositions(carrier.getDefiningOp()))
      return {};
    inner.insert(carrier.getDefiningOp());
  }
  const Group *source = merger.find(carrier.getDefiningOp());
  if (!source || !carrier.hasOneUse())
    return {};
  SmallVector<Operation *> anchors = llvm::filter_to_vector(*source, isAnchor);
  inner.insert_range(anchors);
  anchors.push_back(anchor);
  std::optional<BandChain> chain = BandChain::of(anchors);
  if (!chain || !chain->isWorthOneKernel(target) || !merger.merge(inner, anchor))
    return {};
  return {carrier};
}

llvm::DenseSet<Value> mergeConvolutions(std::vector<Group> &groups, const Target &target) {
  llvm::DenseSet<Value> scratch;
  Merger merger(groups);
  merger.forEachAnchor([&](Operation *anchor) {
    for (auto merge : {mergeWinograd, mergeBands})
      scratch.insert_range(merge(merger, anchor, target));
  });
  return scratch;
}

} // namespace ingot
