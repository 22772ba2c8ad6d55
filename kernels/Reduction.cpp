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

Dim ReductionAxes::countTerms() const {
  return product(llvm::map_to_vector(reduced, [](const Axis &axis) { return axis.size; }));
}

Elements Fold::combine(Elements lhs, llvm::ArrayRef<Element> rhs) const {
  for (auto [total, term] : llvm::zip_equal(lhs, rhs))
    total = apply(combiner, total, term);
  return lhs;
}

Elements Fold::over(const Dim &count, int64_t ways, Term term) const {
  int64_t block = kMaxChain * ways;
  if (always(count <= block))
    return overChains(count, ways, term);
  Dim rounds = count / block, done = rounds * block;
  Elements total = over(rounds, 1, [&](const Index &round) {
    return overChains(block, ways, [&](const Index &step) { return term(round * block + step); });
  });
  if (done == count)
    return total;
  return combine(
      total, overChains(count - done, ways, [&](const Index &step) { return term(step + done); }));
}

Elements Fold::overChains(const Dim &count, int64_t ways, Term term) const {
  size_t size = identities.size();
  Dim rounds = always(count <= ways) ? 0 : count / ways;
  Elements total;
  auto add = [&](llvm::ArrayRef<Element> part) {
    total = total.empty() ? Elements(part) : combine(total, part);
  };
  if (rounds != 0) {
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
  Dim done = rounds * ways, rest = count - done;
  if (!rest.isFixed())
    return code.loop(done, count, total.empty() ? identities : total,
                     [&](const Index &step, Elements now) { return combine(now, term(step)); });
  for (int64_t step : llvm::seq(rest.value()))
    add(term(done + step));
  return total.empty() ? identities : total;
}

Elements Fold::along(llvm::ArrayRef<Axis> axes, int64_t ways, Term term) const {
  if (axes.empty())
    return term(0);
  const Axis &outer = axes.back();
  return over(outer.size, axes.size() == 1 ? ways : 1, [&](const Index &step) {
    return along(axes.drop_back(), ways,
                 [&](const Index &offset) { return term(step * outer.stride + offset); });
  });
}

} // namespace ingot
