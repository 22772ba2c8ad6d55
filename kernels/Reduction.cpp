#include "kernels/Reduction.h"

namespace ingot {

/// The terms that one running total takes. Longer sums are sums of such totals.
constexpr int64_t kMaxChain = 256;

ReductionAxes::ReductionAxes(ReduceOp op) {
  Shape strides = rowMajorStrides(shapeOf(op.getInput())), combined(strides.size(), 1);
  for (int64_t axis : op.getAxes())
    combined[axis] = shapeOf(op.getInput())[axis];
  kept = mergeAxes(shapeOf(op.getResult()), strides);
  reduced = mergeAxes(combined, strides);
}

Elements Fold::combine(Elements lhs, llvm::ArrayRef<Element> rhs) const {
  for (auto [total, term] : llvm::zip_equal(lhs, rhs))
    total = apply(combiner, total, term);
  return lhs;
}

Elements Fold::over(int64_t count, int64_t ways, Term term) const {
  int64_t block = count > kMaxChain * ways ? kMaxChain * ways : ways;
  int64_t rounds = count > ways ? count / block : 0;
  Elements total;
  if (block > ways) {
    total = over(rounds, 1, [&](const Index &round) {
      return over(block, ways, [&](const Index &step) { return term(round * block + step); });
    });
    if (int64_t done = rounds * block; done < count)
      total =
          combine(total, over(count - done, ways, [&](const Index &i) { return term(i + done); }));
    return total;
  }

  size_t size = identities.size();
  auto add = [&](llvm::ArrayRef<Element> part) {
    total = total.empty() ? Elements(part) : combine(total, part);
  };
  if (rounds > 0) {
    Elements chains;
    for (int64_t way = 0; way < ways; ++way)
      chains.append(identities);
    chains = code.loop(0, rounds, chains, [&](const Index &round, const Elements &now) {
      Elements terms;
      for (int64_t way = 0; way < ways; ++way)
        terms.append(term(round * ways + way));
      return combine(now, terms);
    });
    for (int64_t way = 0; way < ways; ++way)
      add(llvm::ArrayRef(chains).slice(way * size, size));
  }
  for (int64_t step = rounds * ways; step < count; ++step)
    add(term(step));
  return total;
}

Elements Fold::along(llvm::ArrayRef<Axis> axes, int64_t ways, Term term) const {
  if (axes.empty())
    return term(0);
  Axis outer = axes.back();
  return over(outer.size, axes.size() == 1 ? ways : 1, [&](const Index &step) {
    return along(axes.drop_back(), ways,
                 [&](const Index &offset) { return term(step * outer.stride + offset); });
  });
}

} // namespace ingot
