#include "kernels/opencl/Team.h"

#include "kernels/Reduction.h"

#include <bit>

using namespace mlir;

namespace ingot::opencl {

/// Fewer terms for each member would not pay for the barriers.
constexpr int64_t kMinShare = 8;
/// The values that a node of the tree combines: a whole group then needs two barriers, not six.
constexpr int64_t kFanIn = 8;
/// The neighbouring work-items whose loads make up the smallest access to memory.
constexpr int64_t kCoalescedItems = 8;

static int64_t roundUpToPower(int64_t count) {
  return static_cast<int64_t>(std::bit_ceil<uint64_t>(count));
}

TeamLayout::TeamLayout(const Kernel &kernel, const Sums &sums)
    : results(sums.results), membersAreNeighbours(sums.termsAreRuns), groupSize(kernel.groupSize) {
  int64_t most = std::min(sums.terms.highest() / kMinShare, groupSize);
  if (int64_t count = std::max<int64_t>(results.highest(), 1); !membersAreNeighbours)
    most = std::min({most, roundUpToPower(llvm::divideCeilSigned(kBusyItems, count)),
                     groupSize / roundUpToPower(std::min(count, kCoalescedItems))});
  size = static_cast<int64_t>(std::bit_floor<uint64_t>(std::max<int64_t>(most, 1)));
}

void Team::forEachResult(Stage &stage, const TeamLayout &layout, function_ref<void(Team &)> body) {
  Team team(stage, layout.size);
  if (team.size == 1)
    return stage.forEachItem(layout.results, [&](const Index &result) {
      team.result = result;
      body(team);
    });

  Code &code = stage.code;
  int64_t teams = layout.groupSize / team.size;
  auto [group, item] = stage.startGroups(ceilDiv(layout.results, teams), layout.groupSize);
  if (layout.membersAreNeighbours)
    std::tie(team.number, team.member) = code.divideWithRest(item, team.size);
  else
    std::tie(team.member, team.number) = code.divideWithRest(item, teams);
  team.isNeeded = code.isWithin(group * teams + team.number, layout.results);
  team.result = code.min(group * teams + team.number, layout.results - 1);
  body(team);
}

Elements Team::combine(const Sums &sums, Term term) {
  const Dim &terms = sums.terms;
  Element identity = code.constant(identityOf(sums.combiner, sums.dtype));
  Fold fold(code, sums.combiner, Elements(sums.width, identity));
  Elements own =
      fold.over(terms / size, 1, [&](const Index &step) { return term(step * size + member); });
  if (Dim rest = terms % size; !rest.isFixed()) {
    // There may be no term at all for the other members to repeat.
    Index end = code.divide(Index(terms + size - 1) - member, size);
    own = code.loop(terms / size, end, own, [&](const Index &step, const Elements &now) {
      return fold.combine(now, term(code.assume(step * size + member, {0, terms - 1})));
    });
  } else if (rest != 0) {
    own = fold.combine(own, stage.below(member, rest, identity, [&](const Index &last) {
      return term(last + (terms - rest));
    }));
  }
  return exchange(sums.combiner, own).all;
}

/// In each round a member scans a few neighbouring terms in its registers, and then learns the
/// total of those before them.
void Team::scan(const Sums &sums, Element start, Term term,
                function_ref<void(const Index &, Element)> visit) {
  Binary combiner = sums.combiner;
  Element identity = code.constant(identityOf(combiner, sums.dtype));
  int64_t share = size == 1 ? 1 : kMinShare;
  code.loop(0, ceilDiv(sums.terms, size * share), {start}, [&](const Index &round, Elements carry) {
    Index first = (round * size + member) * share;
    Elements running;
    for (int64_t step : llvm::seq(share)) {
      Element next = stage.below(first + step, sums.terms, identity, term)[0];
      running.push_back(step == 0 ? next : apply(combiner, running.back(), next));
    }
    Totals totals = exchange(combiner, {running.back()});
    // A tree of one level has no second barrier to keep the next round from its memory.
    if (size <= kFanIn)
      meet();
    Element before = size == 1 ? carry[0] : apply(combiner, carry[0], totals.before[0]);
    code.branch(isNeeded, [&] {
      for (int64_t step : llvm::seq(share))
        stage.ifBelow(first + step, sums.terms, [&](const Index &place) {
          visit(place, apply(combiner, before, running[step]));
        });
    });
    return Elements{apply(combiner, carry[0], totals.all[0])};
  });
}

/// Each level of the tree has memory of its own, so one barrier a level is enough. All the members
/// below a node compute it, which spares branches and a way back down.
Team::Totals Team::exchange(Binary combiner, const Elements &own) {
  DType dtype = own.front().dtype();
  Totals totals{own, Elements(own.size(), code.constant(identityOf(combiner, dtype)))};
  for (int64_t span = 1; span < size; span *= kFanIn) {
    Memory level = stage.local(dtype, stage.groupSize * std::ssize(own));
    auto teamIn = [&](size_t index) { return number * size + Dim(index) * stage.groupSize; };
    for (auto [index, value] : llvm::enumerate(totals.all))
      code.store(level, teamIn(index) + member, value);
    stage.barrier();
    int64_t fanIn = std::min(size / span, kFanIn);
    auto [node, ownChild] = code.divideWithRest(code.divide(member, span), fanIn);
    for (auto [index, all, before] : llvm::enumerate(totals.all, totals.before)) {
      for (int64_t child : llvm::seq(fanIn)) {
        Element value = code.load(level, teamIn(index) + (node * fanIn + child) * span);
        all = child == 0 ? value : apply(combiner, all, value);
        before = select(code.integers(ownChild) > static_cast<double>(child),
                        apply(combiner, before, value), before);
      }
    }
  }
  return totals;
}

void Team::forEachTerm(const Dim &count, function_ref<void(const Index &)> body) {
  code.branch(isNeeded, [&] {
    code.loop(0, ceilDiv(count, size),
              [&](const Index &step) { stage.ifBelow(step * size + member, count, body); });
  });
}

void Team::once(function_ref<void()> body) {
  code.branch(isNeeded, [&] { code.branch(code.isWithin(member, 1), body); });
}

void Team::meet() {
  if (size > 1)
    stage.barrier();
}

} // namespace ingot::opencl
