// Matrix products, and through `windows` the dense convolutions.
//
// A work-group computes a tile of the result. It copies a strip of each operand to local memory,
// and each of its items adds that strip's terms to a block of sums in registers. The sums leave
// through local memory too, so that the epilogue exists once and its stores are coalesced.
//
// A product with too few rows or columns to reuse a strip is a reduction.

#include "kernels/Reduction.h"
#include "kernels/cpu/Dot.h"
#include "kernels/opencl/Team.h"

using namespace mlir;

namespace ingot::opencl {

/// The items of a group form a square of this side.
constexpr int64_t kSide = 8;
static_assert(kSide * kSide == kGroupSize);
/// An item's largest block: 32 multiply-adds for 12 loads, in 8 KiB of local memory for float32.
constexpr int64_t kMaxBlockRows = 8, kMaxBlockColumns = 4;
/// The depth of a strip, which for float32 is a cache line of each row.
constexpr int64_t kStripDepth = 16;
/// A running sum loses accuracy with its length, so more strips than this are summed in slices.
constexpr int64_t kMaxSliceStrips = 256;
/// Below these, tiles would be mostly padding, or too few to share out.
constexpr int64_t kMinTiledSide = 4, kMinTiledResults = 512;

namespace {
/// The operands' elements by their coordinates, however the right one is laid out.
struct Operands {
  Operands(Kernel &kernel, Operation *op)
      : kernel(kernel), op(op), lhs(op->getOperand(0)), rhs(op->getOperand(1)),
        dtype(dtypeOf(op->getResult(0))), batches(product(shapeOf(lhs).drop_back(2))),
        rows(shapeOf(lhs).end()[-2]), depth(shapeOf(lhs).back()),
        columns(shapeOf(op->getResult(0)).back()) {}

  Element left(const Index &batch, const Index &row, const Index &k) const {
    return convert(kernel.emitter.at(lhs, (batch * rows + row) * depth + k), dtype);
  }

  /// An operand that is not packed is one wide panel.
  Element right(const Index &batch, const Index &k, const Index &column) const {
    int64_t group = depthsInLane(op);
    Dim width = shapeOf(rhs).back() / group, panels = ceilDiv(columns, width);
    Index panel = panels == 1 ? Index() : kernel.code.divide(column, width);
    auto [step, within] = kernel.code.divideWithRest(k, group);
    Index place =
        ((batch * panels + panel) * (depth / group) + step) * width + column - panel * width;
    return convert(kernel.emitter.at(rhs, place * group + within), dtype);
  }

  /// Whether the elements of `value` that are `stride` positions apart are neighbours in memory.
  bool isRun(Value value, Index stride) const {
    for (; auto view = value.getDefiningOp<ViewOp>(); value = view->getOperand(0))
      stride = kernel.code.offsetAlong(stride, axesOf(view));
    return stride.constant() == 1 || stride.constant() == -1;
  }
  bool leftRunsAlongDepth() const { return rows == 1 || !isRun(lhs, depth); }
  bool rightRunsAlongDepth() const { return isRun(rhs, shapeOf(rhs).back()); }

  Kernel &kernel;
  Operation *op;
  Value lhs, rhs;
  DType dtype;
  Dim batches, rows, depth, columns;
};

class TiledProduct : Operands {
public:
  explicit TiledProduct(const Operands &operands);
  void emit();

private:
  /// The tile's extent along the rows or the columns, and the strip of the operand that has them.
  struct Side {
    Dim size;
    int64_t block;
    /// Where the tile begins, and the item's first place in it. Its others follow `kSide` apart.
    Index start, own;
    /// Where the strip begins in local memory.
    int64_t base = 0;

    int64_t extent() const { return block * kSide; }
    Dim tiles() const { return ceilDiv(size, extent()); }
    /// The padding keeps items that write along the depth out of each other's banks.
    int64_t pitch() const { return extent() + 1; }
  };
  using Source = function_ref<Element(const Index &place, const Index &k)>;

  void copyStrip(const Side &side, const Index &firstK, bool alongDepth, Source source);
  Elements addStrip(const Index &strip, const Elements &sums);
  Elements sumDepth();
  void finish(const Elements &sums);

  Code &code;
  Side down, across;
  Index item, batch;
  Memory shared;
};
} // namespace

static int64_t blockFor(int64_t size, int64_t most) {
  return std::min(static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(size, kSide))), most);
}

TiledProduct::TiledProduct(const Operands &operands)
    : Operands(operands), code(kernel.code), down{rows, blockFor(rows.highest(), kMaxBlockRows)},
      across{columns, blockFor(columns.highest(), kMaxBlockColumns)} {
  // Large blocks save loads, but idle cores cost more.
  while (always(batches * down.tiles() * across.tiles() * kGroupSize < kBusyItems) &&
         std::max(down.block, across.block) > 2)
    (down.block >= across.block ? down : across).block /= 2;
  across.base = kStripDepth * down.pitch();
  shared = kernel.local(
      dtype, std::max(across.base + kStripDepth * across.pitch(), down.extent() * across.extent()));
}

void TiledProduct::emit() {
  Index group;
  std::tie(group, item) = kernel.startGroups(batches * down.tiles() * across.tiles());
  SmallVector<Index, 4> tile =
      code.unflatten(group, {{across.tiles(), 0}, {down.tiles(), 0}, {batches, 0}});
  across.start = code.assume(tile[0], {0, across.tiles() - 1}) * across.extent();
  down.start = code.assume(tile[1], {0, down.tiles() - 1}) * down.extent();
  batch = tile[2];
  std::tie(down.own, across.own) = code.divideWithRest(item, kSide);
  finish(sumDepth());
}

/// Neighbouring items load along the depth or across it, whichever way the operand runs. Places
/// past the operand's end repeat its last one, as their sums are never stored.
void TiledProduct::copyStrip(const Side &side, const Index &firstK, bool alongDepth,
                             Source source) {
  int64_t run = alongDepth ? kStripDepth : side.extent(), runs = kGroupSize / run;
  auto [outer, inner] = code.divideWithRest(item, run);
  Index along = code.assume(inner, {0, run - 1});
  code.loop(0, side.extent() * kStripDepth / kGroupSize, [&](const Index &round) {
    Index other = round * runs + outer;
    Index place = alongDepth ? other : along, step = alongDepth ? along : other, k = firstK + step;
    Element element = source(code.min(side.start + place, side.size - 1), code.min(k, depth - 1));
    if (Element isTerm = code.isWithin(k, depth))
      element = select(isTerm, element, element.number(0));
    code.store(shared, step * side.pitch() + place + side.base, element);
  });
}

Elements TiledProduct::addStrip(const Index &strip, const Elements &sums) {
  copyStrip(down, strip * kStripDepth, leftRunsAlongDepth(),
            [&](const Index &row, const Index &k) { return left(batch, row, k); });
  copyStrip(across, strip * kStripDepth, rightRunsAlongDepth(),
            [&](const Index &column, const Index &k) { return right(batch, k, column); });
  kernel.barrier();
  Elements next =
      code.loop(0, std::min(kStripDepth, depth.highest()), sums, [&](const Index &k, Elements now) {
        auto load = [&](const Side &side) {
          return llvm::map_to_vector(llvm::seq(side.block), [&](int64_t place) {
            return code.load(shared, k * side.pitch() + side.own + (side.base + place * kSide));
          });
        };
        SmallVector<Element> lefts = load(down), rights = load(across);
        for (auto [place, sum] : llvm::enumerate(now))
          sum = multiplyAdd(lefts[place / rights.size()], rights[place % rights.size()], sum);
        return now;
      });
  kernel.barrier();
  return next;
}

Elements TiledProduct::sumDepth() {
  Dim strips = ceilDiv(depth, kStripDepth);
  Dim slices = maximum(ceilDiv(strips, kMaxSliceStrips), 1), share = ceilDiv(strips, slices);
  Elements zeros(down.block * across.block, code.constant(identityOf(Binary::Add, dtype)));
  return Fold(code, Binary::Add, zeros).over(slices, 1, [&](const Index &slice) {
    return code.loop(0, share, zeros, [&](const Index &strip, const Elements &sums) {
      return addStrip(slice * share + strip, sums);
    });
  });
}

void TiledProduct::finish(const Elements &sums) {
  const Element *sum = sums.begin();
  for (int64_t row : llvm::seq(down.block))
    for (int64_t column : llvm::seq(across.block))
      code.store(shared, (down.own + row * kSide) * across.extent() + across.own + column * kSide,
                 *sum++);
  kernel.barrier();

  auto [firstRow, rest] = code.divideWithRest(item, across.extent());
  Index place = code.assume(rest, {0, across.extent() - 1});
  kernel.ifBelow(across.start + place, columns, [&](const Index &column) {
    code.loop(0, std::ssize(sums), [&](const Index &round) {
      Index line = round * (kGroupSize / across.extent()) + firstRow;
      kernel.ifBelow(down.start + line, rows, [&](const Index &row) {
        kernel.emitter.finish(op, (batch * rows + row) * columns + column,
                              code.load(shared, round * kGroupSize + item));
      });
    });
  });
}

static void emitThinProduct(const Operands &product) {
  Kernel &kernel = product.kernel;
  bool termsAreRuns = always(product.columns < kMinTiledSide) ? product.leftRunsAlongDepth()
                                                              : product.rightRunsAlongDepth();
  Dim results = product.batches * product.rows * product.columns;
  Team::forEachResult(kernel, results, product.depth, termsAreRuns, [&](Team &team) {
    SmallVector<Index, 4> at = kernel.code.unflatten(
        team.result, {{product.columns, 0}, {product.rows, 0}, {product.batches, 0}});
    Index column = kernel.code.assume(at[0], {0, product.columns - 1});
    Element sum = team.combine(Binary::Add, product.dtype, [&](const Index &k) {
      Element left = product.left(at[2], at[1], k);
      return left * product.right(at[2], k, column);
    });
    team.once([&] { kernel.emitter.finish(product.op, team.result, sum); });
  });
}

void scheduleProduct(Kernel &kernel, Operation *op) {
  Operands product(kernel, op);
  if (std::min(product.rows.highest(), product.columns.highest()) < kMinTiledSide ||
      always(sizeOf(op->getResult(0)) < kMinTiledResults))
    emitThinProduct(product);
  else
    TiledProduct(product).emit();
}

} // namespace ingot::opencl
