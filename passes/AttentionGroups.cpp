#include "passes/AttentionGroups.h"

#include "kernels/Attention.h"

using namespace mlir;

namespace ingot {

using GroupOf = llvm::DenseMap<Operation *, Group *>;

/// The ops of all the groups that have a part of `attention`. Nothing if they do any other work,
/// whose results the merged kernel could not store.
static std::optional<Group> merge(const FusedAttention &attention, const GroupOf &groupOf) {
  Group *last = groupOf.lookup(attention.output);
  llvm::SetVector<Group *> earlier;
  for (Operation *op : attention.inner)
    earlier.insert(groupOf.lookup(op));
  if (earlier.contains(nullptr))
    return std::nullopt;
  earlier.remove(last);

  Group merged = *last;
  auto staysInside = [&](Operation *user) {
    Group *group = groupOf.lookup(user);
    return earlier.contains(group) || attention.inner.contains(user) || user == attention.output;
  };
  for (Group *group : earlier) {
    if (!llvm::all_of(*group,
                      [&](Operation *op) { return llvm::all_of(op->getUsers(), staysInside); }))
      return std::nullopt;
    llvm::append_range(merged, *group);
  }
  llvm::sort(merged, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  if (merged.size() > kMaxKernelOps ||
      !attention.explains(llvm::filter_to_vector(merged, isAnchor)))
    return std::nullopt;
  return merged;
}

void mergeAttention(std::vector<Group> &groups, bool remarks) {
  GroupOf groupOf;
  for (Group &group : groups)
    for (Operation *op : group)
      groupOf[op] = &group;
  for (Group &group : groups) {
    const auto *product = llvm::find_if(group, isContraction);
    auto attention = product == group.end() ? std::nullopt : FusedAttention::endingIn(*product);
    std::optional<Group> merged = attention ? merge(*attention, groupOf) : std::nullopt;
    if (!merged)
      continue;
    for (Operation *op : *merged)
      std::exchange(groupOf[op], &group)->clear();
    group = std::move(*merged);
    if (remarks)
      emitRemark(attention->output->getLoc()) << "attention is one kernel, with a running softmax";
  }
  llvm::erase_if(groups, [](const Group &group) { return group.empty(); });
}

} // namespace ingot
