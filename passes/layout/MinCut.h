// Makes many yes-or-no choices at once, where the total cost is a sum of terms in one or two of
// them: by a minimum cut, as in Kolmogorov and Zabih's construction.

#ifndef INGOT_PASSES_LAYOUT_MINCUT_H
#define INGOT_PASSES_LAYOUT_MINCUT_H

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace ingot::layout {

class MinCut {
public:
  explicit MinCut(size_t choices) : excess(choices), arcsFrom(choices) {}

  /// `cost` is what yes costs more than no, and may be negative.
  void add(size_t choice, int64_t cost) { excess[choice] -= cost; }
  /// A term that would reward two choices for differing is overestimated where they do.
  void add(size_t first, size_t second, llvm::function_ref<int64_t(bool, bool)> cost);

  /// The cheapest choices, and of those the ones with the fewest yeses. So any yes is a saving.
  llvm::BitVector solve();

private:
  /// Arcs `2 * i` and `2 * i + 1` are each other's reverse.
  struct Arc {
    size_t head;
    int64_t capacity;
  };

  /// Sends flow along the shortest path that has room. Without one, it gives false, and leaves in
  /// `reached` the source's side of the cut.
  bool augment(llvm::BitVector &reached);

  /// The room on a choice's arc from the source or, if negative, on that to the sink.
  std::vector<int64_t> excess;
  std::vector<Arc> arcs;
  std::vector<llvm::SmallVector<size_t, 4>> arcsFrom;
};

} // namespace ingot::layout

#endif
