#include "passes/Arena.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MathExtras.h"

#include <map>
#include <set>

namespace ingot {

/// A cache line, and the longest vector.
constexpr int64_t kAlignment = 64;
/// Placing the largest first packs best, but compares every pair. The rest go by time.
constexpr size_t kMaxPlacedBySize = 2048;

static int64_t paddedSize(const Allocation &allocation) {
  return llvm::divideCeilSigned(allocation.bytes, kAlignment) * kAlignment;
}

/// Gives each allocation the tightest gap among those placed before it.
static int64_t packBySize(llvm::ArrayRef<Allocation *> allocations) {
  int64_t size = 0;
  llvm::SmallVector<Allocation *> byOffset;
  for (Allocation *next : allocations) {
    int64_t end = 0, tightest = INT64_MAX, best = -1;
    for (const Allocation *other : byOffset) {
      if (other->last < next->first || next->last < other->first)
        continue;
      if (int64_t gap = other->offset - end; gap >= paddedSize(*next) && gap < tightest)
        std::tie(tightest, best) = std::pair(gap, end);
      end = std::max(end, other->offset + paddedSize(*other));
    }
    next->offset = best < 0 ? end : best;
    size = std::max(size, next->offset + paddedSize(*next));
    byOffset.insert(
        llvm::partition_point(byOffset, [&](Allocation *a) { return a->offset < next->offset; }),
        next);
  }
  return size;
}

/// Hands the place of an allocation that has ended to the next one that fits it.
static int64_t packByTime(llvm::MutableArrayRef<Allocation *> allocations, int64_t size) {
  llvm::sort(allocations, [](Allocation *a, Allocation *b) {
    return std::tie(a->first, a) < std::tie(b->first, b);
  });
  using Place = std::pair<int64_t, int64_t>; // Size and offset.
  std::set<Place> vacant;
  std::multimap<int64_t, Place> taken;
  for (Allocation *next : allocations) {
    for (; !taken.empty() && taken.begin()->first < next->first; taken.erase(taken.begin()))
      vacant.insert(taken.begin()->second);
    Place place = {paddedSize(*next), size};
    if (auto found = vacant.lower_bound({place.first, 0}); found != vacant.end())
      place = vacant.extract(found).value();
    else
      size += place.first;
    next->offset = place.second;
    taken.emplace(next->last, place);
  }
  return size;
}

int64_t packArena(llvm::MutableArrayRef<Allocation> allocations) {
  llvm::SmallVector<Allocation *> order(llvm::make_pointer_range(allocations));
  llvm::sort(order, [](Allocation *a, Allocation *b) {
    return std::tie(b->bytes, a) < std::tie(a->bytes, b);
  });
  size_t count = std::min(order.size(), kMaxPlacedBySize);
  llvm::MutableArrayRef<Allocation *> all(order);
  return packByTime(all.drop_front(count), packBySize(all.take_front(count)));
}

bool areDisjoint(llvm::ArrayRef<Allocation> allocations) {
  auto order = llvm::filter_to_vector(allocations, [](const Allocation &a) { return a.bytes > 0; });
  llvm::sort(order, [](const Allocation &a, const Allocation &b) { return a.first < b.first; });
  std::map<int64_t, int64_t> endByOffset;
  std::multimap<int64_t, int64_t> offsetByLast;
  for (const Allocation &next : order) {
    for (; !offsetByLast.empty() && offsetByLast.begin()->first < next.first;
         offsetByLast.erase(offsetByLast.begin()))
      endByOffset.erase(offsetByLast.begin()->second);
    auto after = endByOffset.lower_bound(next.offset + next.bytes);
    if (after != endByOffset.begin() && std::prev(after)->second > next.offset)
      return false;
    endByOffset[next.offset] = next.offset + next.bytes;
    offsetByLast.emplace(next.last, next.offset);
  }
  return true;
}

} // namespace ingot
