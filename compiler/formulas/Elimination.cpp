#include "compiler/formulas/Elimination.h"

#include "compiler/formulas/Common.h"

using llvm::ArrayRef;

namespace ingot {

Tensor substitute(Tensor a, Tensor b, Triangle triangle) {
  Dim n = a.dim(-1);
  bool isLower = triangle == Triangle::Lower;
  // The rows that are not known yet are zeros, and have zeros for their factors.
  auto solveRow = [&](Tensor round, ArrayRef<Tensor> state) -> Tensors {
    Tensor k = isLower ? round : n - 1 - round, line = lineAt(a, -2, k), column = columnsOf(a);
    Tensor factors = select(isLower ? column < k : column > k, line, 0);
    Tensor rest = lineAt(b, -2, k) - sum(transposed(factors) * state[0], -2);
    Tensors starts(b.rank(), k.scalar(0));
    starts.end()[-2] = k;
    return {updateSlice(state[0], rest / lineAt(line, -1, k), starts)};
  };
  return b.builder().failed() ? b : repeat(n, {b.filled(0)}, solveRow)[0];
}

LuFactors factorLuPanel(Tensor panel, Pivoting pivoting, const Dim &height) {
  Builder &builder = panel.builder();
  if (builder.failed())
    return {panel, panel, panel};
  Tensor row = columnsOf(panel), column = rowsOf(panel);
  Shape one = joined({panel.shape().drop_back(2), 1, 1});
  auto clearColumn = [&](Tensor k, ArrayRef<Tensor> state) -> Tensors {
    Tensor m = state[0], order = state[1], line = lineAt(m, -2, k), best = broadcast(k, one);
    if (pivoting == Pivoting::Partial)
      best = maximum(firstExtreme(Binary::Max, select(row >= k, abs(line), -1), -1), k);
    // The padding holds zeros, which win only against NaNs.
    if (height != panel.dim(-1))
      best = select(best < height, best, k);
    auto swapped = [&](Tensor x, Tensor upper, Tensor lower) {
      return select(equal(row, k), lower, select(equal(row, best), upper, x));
    };
    // The proof that the rows of a `?` batch stay apart follows a masked sum, but not this gather.
    auto atBest = [&](Tensor x) {
      return x.size().isBounded() ? takeAlongLast(x, best)
                                  : sum(select(equal(row, best), x, 0), -1);
    };
    // Each of the two rows has two readers, so it is copied out, and the panel is updated in place.
    Tensor oldRow = lineAt(m, -1, k), pivotRow = atBest(m);
    Tensor pivot = lineAt(pivotRow, -2, k);
    Tensor multipliers =
        swapped(line, lineAt(oldRow, -2, k), pivot) / select(equal(pivot, 0), 1, pivot);
    m = swapped(m, oldRow, pivotRow);
    Tensor cleared = select(equal(column, k), multipliers, m - multipliers * pivotRow);
    return {select(row > k, select(column >= k, cleared, m), m),
            swapped(order, lineAt(order, -1, k), atBest(order)),
            select(equal(best, k), state[2], -state[2])};
  };
  Tensor order = builder.iota(DType::I32, joined({Dims(one).drop_back(), panel.dim(-1)}), -1);
  Tensors state =
      repeat(panel.dim(-2), {panel, order, broadcast(panel.scalar(1), one)}, clearColumn);
  return {state[0], state[1], state[2]};
}

Tensor factorCholeskyPanel(Tensor panel) {
  Tensor row = columnsOf(panel), column = rowsOf(panel);
  auto factorColumn = [&](Tensor k, ArrayRef<Tensor> state) -> Tensors {
    Tensor rest = state[0], line = lineAt(rest, -2, k), pivot = lineAt(line, -1, k);
    line = select(row >= k, line, 0) / select(pivot <= 0, 1, sqrt(pivot));
    Tensor top = transposed(sliceAxis(line, -1, 0, rest.dim(-2)));
    return {select(column > k, rest - line * top, select(equal(column, k), line, rest))};
  };
  return repeat(panel.dim(-2), {panel}, factorColumn)[0];
}

} // namespace ingot
