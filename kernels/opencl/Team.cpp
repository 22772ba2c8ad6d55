#include "kernels/opencl/Team.h"

#include "kernels/Reduction.h"

#include <bit>

using namespace mlir;

namespace ingot::opencl {

/// Fewer terms for each member would not pay for the barriers.
constexpr int64_t kMinShare = 8;
/// The values that a node of the tree combines: a whole group then needs two barriers, not six.
constexpr int64_t kFanIn = 8;
/// The neighbouring work-items whose loads make up one access to memory.
constexpr int64_t kCoalescedItems = 16;

static int64_t teamSizeFor(int64_t results, int64_t terms, bool termsAreRuns) {
  int64_t size = std::min(terms / kMinShare, kGroupSize);
  if (!termsAreRuns)
    size = std::min({size, kBusyItems / results,
                     kGroupSize / static_cast<int64_t>(std::bit_ceil<uint64_t>(
                                      std::min(results, kCoalescedItems)))});
  return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max<int64_t>(size, 1)));
}

void Team::forEachResult(Kernel &kernel, const Dim &results, const Dim &terms, bool termsAreRuns,
                         function_ref<void(Team &)> body) {
  Team team(kernel, terms, teamSizeFor(results.highest(), terms.highest(), termsAreRuns));
  if (team.size == 1)
    return kernel.forEachItem(results, [&](const Index &result) {
      team.result = result;
      body(team);
    });

  Code &code = kernel.code;
  int64_t teams = kGroupSize / team.size;
  auto [group, item] = kernel.startGroups(ceilDiv(results, teams));
  if (termsAreRuns)
    std::tie(team.number, team.member) = code.divideWithRest(item, team.size);
  else
    std::tie(team.member, team.number) = code.divideWithRest(item, teams);
  team.isNeeded = code.isWithin(group * teams + team.number, results);
  team.result = code.min(group * teams + team.number, results - 1);
  body(team);
}

Element Team::combine(Binary combiner, DType dtype, function_ref<Element(const Index &)> term) {
  Code &code = kernel.code;
  Element identity = code.constant(identityOf(combiner, dtype));
  Element own = Fold(code, combiner, {identity}).over(terms / size, 1, [&](const Index &step) {
    return Elements{term(step * size + member)};
  })[0];
  if (Dim rest = terms % size; !rest.isFixed()) {
    // There may be no term at all for the other members to repeat.
    Index end = code.divide(Index(terms + size - 1) - member, size);
    own = code.loop(terms / size, end, {own}, [&](const Index &step, const Elements &now) {
      Element last = term(code.assume(step * size + member, {0, terms - 1}));
      return Elements{apply(combiner, now[0], last)};
    })[0];
  } else if (rest != 0) {
    Element last = term(code.min(member, rest - 1) + (terms - rest));
    own = select(code.isWithin(member, rest), apply(combiner, own, last), own);
  }
  return combineMembers(combiner, own);
}

/// Each level of the tree has memory of its own, so one barrier a level is enough.
Element Team::combineMembers(Binary combiner, Element own) {
  Code &code = kernel.code;
  for (int64_t count = size; count > 1;) {
    Memory level = kernel.local(own.dtype(), kGroupSize);
    Index first = number * size;
    code.store(level, first + member, own);
    kernel.barrier();
    // Members past those that the next level reads repeat their work, which spares a branch.
    int64_t fanIn = std::min(count, kFanIn);
    count /= fanIn;
    Index node = first + code.divideWithRest(member, count).second;
    own = code.load(level, node);
    for (int64_t child : llvm::seq<int64_t>(1, fanIn))
      own = apply(combiner, own, code.load(level, node + child * count));
  }
  return own;
}

void Team::forEachTerm(function_ref<void(const Index &)> body) {
  kernel.code.branch(isNeeded, [&] {
    kernel.code.loop(0, ceilDiv(terms, size),
                     [&](const Index &step) { kernel.ifBelow(step * size + member, terms, body); });
  });
}

void Team::once(function_ref<void()> body) {
  Code &code = kernel.code;
  code.branch(isNeeded, [&] { code.branch(code.isWithin(member, 1), body); });
}

void Team::meet() {
  if (size > 1)
    kernel.barrier();
}

} // namespace ingot::opencl
