#include "passes/layout/MinCut.h"

#include "llvm/ADT/STLExtras.h"

namespace ingot::layout {

void MinCut::add(size_t first, size_t second, llvm::function_ref<int64_t(bool, bool)> cost) {
  int64_t neither = cost(false, false), onlySecond = cost(false, true), both = cost(true, true);
  add(second, onlySecond - neither);
  add(first, both - onlySecond);
  // What is left is the cost of the first alone, which is the one case that cuts this arc.
  arcsFrom[first].push_back(arcs.size());
  arcs.push_back({second, std::max<int64_t>(cost(true, false) + onlySecond - neither - both, 0)});
  arcsFrom[second].push_back(arcs.size());
  arcs.push_back({first, 0});
}

bool MinCut::augment(llvm::BitVector &reached) {
  std::vector<size_t> queue, arcTo(excess.size());
  for (auto [choice, room] : llvm::enumerate(excess)) {
    reached[choice] = room > 0;
    if (room > 0)
      queue.push_back(choice);
  }
  size_t next = 0;
  for (; next < queue.size() && excess[queue[next]] >= 0; ++next) {
    for (size_t index : arcsFrom[queue[next]]) {
      if (auto [head, capacity] = arcs[index]; capacity > 0 && !reached[head]) {
        reached.set(head);
        arcTo[head] = index;
        queue.push_back(head);
      }
    }
  }
  if (next == queue.size())
    return false;

  size_t last = queue[next], first = last;
  int64_t flow = -excess[last];
  llvm::SmallVector<size_t> path;
  for (; excess[first] <= 0; first = arcs[path.back() ^ 1].head) {
    path.push_back(arcTo[first]);
    flow = std::min(flow, arcs[path.back()].capacity);
  }
  flow = std::min(flow, excess[first]);
  for (size_t index : path) {
    arcs[index].capacity -= flow;
    arcs[index ^ 1].capacity += flow;
  }
  excess[first] -= flow;
  excess[last] += flow;
  return true;
}

llvm::BitVector MinCut::solve() {
  llvm::BitVector reached(excess.size());
  while (augment(reached)) {
  }
  return reached;
}

} // namespace ingot::layout
