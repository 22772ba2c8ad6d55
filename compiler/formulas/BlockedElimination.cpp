#include "compiler/formulas/BlockedElimination.h"

#include "compiler/formulas/Common.h"

using llvm::ArrayRef;

namespace ingot {

namespace {
/// Neighbouring rows or columns.
struct Band {
  Dim start, size;

  Dim end() const { return start + size; }
  /// The rest of `n`, from its start and from its end.
  Band onwards(const Dim &n) const { return {start, n - start}; }
  Band beyond(const Dim &n) const { return {end(), n - end()}; }
  Band before() const { return {0, start}; }
  /// Counted from the other end.
  Band mirrored(const Dim &n) const { return {n - end(), size}; }
};
} // namespace

static Tensor blockOf(Tensor a, const Band &rows, const Band &columns) {
  return sliceAxis(sliceAxis(a, -2, rows.start, rows.size), -1, columns.start, columns.size);
}

static Tensor withBlock(Tensor a, const Dim &row, const Dim &column, Tensor block) {
  Tensors starts;
  for (const Dim &start : joined({Shape(a.rank() - 2, 0), row, column}))
    starts.push_back(a.builder().integer(DType::I64, start));
  return updateSlice(a, block, starts);
}

/// Cuts `n` into whole blocks and a narrower one, and takes the state through `step` for each.
static Tensors forEachBlock(const Dim &n, Tensors state,
                            llvm::function_ref<Tensors(const Band &, ArrayRef<Tensor>)> step) {
  Builder &builder = state.front().builder();
  Dim whole = n / kEliminationBlock, rest = n % kEliminationBlock;
  state = repeat(whole, state, [&](Tensor round, ArrayRef<Tensor> values) {
    Dim number = builder.defineSize(round, whole - 1);
    return step({number * kEliminationBlock, kEliminationBlock}, values);
  });
  return rest == 0 || builder.failed() ? state : step({n - rest, rest}, state);
}

/// A side that only a call knows is rounded up to whole blocks, with ones on the new diagonal.
static Tensor withWholeBlocks(Tensor a) {
  Dim n = a.dim(-1), more = ceilDiv(n, kEliminationBlock) * kEliminationBlock - n;
  if (n.isFixed())
    return a;
  a = padAxis(padAxis(a, 0, -1, 0, more), 0, -2, 0, more);
  return select(equal(rowsOf(a), columnsOf(a)) & (rowsOf(a) >= n), 1, a);
}

static Tensor allRows(Tensor a) { return reshape(a, {product(a.shape().drop_back()), a.dim(-1)}); }

Tensor takeRows(Tensor a, Tensor places) {
  return gatherByRow(allRows(a), a.dim(-2), joined({a.shape().drop_back(2), 1}),
                     squeeze(places, -2));
}

Tensor putRows(Tensor a, Tensor places, Tensor rows) {
  return reshape(scatterByRow(allRows(a), a.dim(-2), joined({a.shape().drop_back(2), 1}),
                              squeeze(places, -2), rows, std::nullopt),
                 a.shape());
}

Tensor substituteByBlocks(Tensor a, Tensor b, Triangle triangle) {
  Band given = {0, a.dim(-1)}, all = {0, b.dim(-1)};
  a = withWholeBlocks(a);
  Dim n = a.dim(-1);
  auto inOrder = [&](const Band &band) {
    return triangle == Triangle::Lower ? band : band.mirrored(n);
  };
  auto solveBlock = [&](const Band &band, ArrayRef<Tensor> state) -> Tensors {
    Band own = inOrder(band), known = inOrder(band.before());
    Tensor x = state[0];
    Tensor rest = blockOf(x, own, all) - matmul(blockOf(a, own, known), blockOf(x, known, all));
    return {withBlock(x, own.start, 0, substitute(blockOf(a, own, own), rest, triangle))};
  };
  b = padAxis(b, 0, -2, 0, n - given.size);
  return blockOf(forEachBlock(n, {b}, solveBlock)[0], given, all);
}

/// Reorders the rows from the band's start on. Those that move are the band's own, and those that
/// it takes in.
static Tensor swapRows(Tensor a, const Band &band, Tensor order) {
  Tensor incoming = sliceAxis(order, -1, 0, band.size);
  Tensor moving = concat({broadcast(columnsOf(incoming), incoming.shape()), incoming}, -1);
  return putRows(a, moving + band.start, takeRows(a, takeAlongLast(order, moving) + band.start));
}

LuFactors factorLuByBlocks(Tensor a) {
  Band given = {0, a.dim(-1)};
  a = withWholeBlocks(a);
  Dim n = a.dim(-1);
  // Crout's order: a panel and the rows beside it are brought up to date only when their turn
  // comes.
  auto factorBlock = [&](const Band &own, ArrayRef<Tensor> state) -> Tensors {
    auto updated = [&](Tensor m, const Band &rows, const Band &columns) {
      return blockOf(m, rows, columns) -
             matmul(blockOf(m, rows, own.before()), blockOf(m, own.before(), columns));
    };
    LuFactors panel = factorLuPanel(transposed(updated(state[0], own.onwards(n), own)),
                                    Pivoting::Partial, given.size - own.start);
    Tensor m = swapRows(state[0], own, panel.order);
    m = withBlock(m, own.start, own.start, transposed(panel.both));
    if (Band rest = own.beyond(n); rest.size != 0) {
      Tensor lower = withUnitDiagonal(blockOf(m, own, own));
      // Transposed, this product too has the narrow operand on its right, where it is packed.
      Tensor beside = transposed(updated(transposed(m), rest, own));
      m = withBlock(m, own.start, rest.start, substitute(lower, beside, Triangle::Lower));
    }
    return {m, swapRows(state[1], own, panel.order), state[2] * panel.parity};
  };
  Dims batch = a.shape().drop_back(2);
  Tensor order = a.builder().iota(DType::I32, joined({batch, n, 1}), -2);
  Tensors state =
      forEachBlock(n, {a, order, broadcast(a.scalar(1), joined({batch, 1, 1}))}, factorBlock);
  return {blockOf(state[0], given, given), transposed(blockOf(state[1], given, {0, 1})), state[2]};
}

Tensor factorCholeskyByBlocks(Tensor a) {
  Band given = {0, a.dim(-1)};
  a = withWholeBlocks(a);
  Dim n = a.dim(-1);
  // Left-looking: each panel loses what all the columns before it account for.
  auto factorBlock = [&](const Band &own, ArrayRef<Tensor> state) -> Tensors {
    Tensor m = state[0];
    Band rows = own.onwards(n), done = own.before();
    Tensor panel =
        blockOf(a, rows, own) - matmul(blockOf(m, rows, done), transposed(blockOf(m, own, done)));
    return {withBlock(m, own.start, own.start, transposed(factorCholeskyPanel(transposed(panel))))};
  };
  return blockOf(forEachBlock(n, {a.filled(0)}, factorBlock)[0], given, given);
}

} // namespace ingot
