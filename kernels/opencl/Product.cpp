// Matrix products (GEMM), and through `windows` the dense convolutions.
//
// A work-group computes a tile of the result. It copies a strip of each operand to local memory,
// and each of its items adds that strip's terms to a block of sums in registers. The sums leave
// through local memory too, so that the epilogue exists once and its stores are coalesced. Where
// tiles are too few, as in a filter's gradient, the depth is split into parts.
//
// A product with too few rows or columns to reuse a strip (GEMV) is a reduction.

#include "dialect/Flops.h"
#include "kernels/Reduction.h"
#include "kernels/opencl/Parts.h"
#include "kernels/opencl/Tiling.h"

using namespace mlir;

namespace ingot::opencl {

/// The neighbours that one instruction loads from local memory.
constexpr int64_t kLocalRun = 4;
/// Below these, tiles would be mostly padding, or too few to share out.
constexpr int64_t kMinTiledSide = 4, kMinTiledResults = 512;
/// With a smaller matrix, a single row is not worth a form of its own.
constexpr int64_t kMinDecodingMatrix = 1 << 16;

namespace {
/// One work-group's tile.
class GroupTile {
public:
  GroupTile(Stage &stage, const Operands &product, const Tiling &tiling);

  using Store = function_ref<void(const Index &part, const Index &result, Element sum)>;
  void emit(Store store) { finish(sumDepth(), store); }

private:
  /// The tile's extent along the rows or the columns, and the strip of the operand that has them.
  struct Side : Tiling::Side {
    Dim size;
    /// Where the tile begins, and the item's number along it.
    Index start = 0, own = 0;
    /// Where the strip begins in local memory.
    int64_t base = 0;

    Dim tiles() const { return ceilDiv(size, extent()); }
    /// The padding keeps items that write along the depth out of each other's banks.
    int64_t pitch() const { return extent() + kLocalRun; }
    /// Where a sum of the item's block lies in the tile. The blocks interleave, in runs.
    Index placeOf(int64_t sum) const {
      int64_t run = std::min(block, kLocalRun);
      return own * run + (sum / run * run * items + sum % run);
    }
  };
  using Source = function_ref<Element(const Index &place, const Index &step)>;

  /// Shares `count` cells out among the group, with neighbours to neighbouring items.
  void forEachCell(int64_t count, function_ref<void(const Index &)> body);
  void copyStrip(const Side &side, const Index &firstStep, bool alongDepth, Source source);
  Elements addStrip(const Index &strip, const Elements &sums);
  Elements sumDepth();
  void finish(const Elements &sums, Store store);

  Stage &stage;
  Code &code;
  const Operands &product;
  int64_t parts;
  Side down, across;
  Index item, batch, part;
  Memory shared;
};
} // namespace

GroupTile::GroupTile(Stage &stage, const Operands &product, const Tiling &tiling)
    : stage(stage), code(stage.code), product(product), parts(tiling.parts),
      down{tiling.down, product.rows}, across{tiling.across, product.columns} {
  across.base = kStripSteps * down.pitch();
  shared = stage.local(product.dtype, std::max(across.base + kStripSteps * across.pitch(),
                                               down.extent() * across.extent()));
  Index group;
  std::tie(group, item) = stage.startGroups(product.batches * parts * down.tiles() * across.tiles(),
                                            tiling.groupSize());
  SmallVector<Index, 4> at = code.unflatten(
      group, {{across.tiles(), 0}, {down.tiles(), 0}, {parts, 0}, {product.batches, 0}});
  across.start = code.assume(at[0], {0, across.tiles() - 1}) * across.extent();
  down.start = code.assume(at[1], {0, down.tiles() - 1}) * down.extent();
  part = at[2];
  batch = at[3];
  std::tie(down.own, across.own) = code.divideWithRest(item, across.items);
}

void GroupTile::forEachCell(int64_t count, function_ref<void(const Index &)> body) {
  assert(count % stage.groupSize == 0 && "every item has as many cells");
  code.loop(0, count / stage.groupSize,
            [&](const Index &round) { body(round * stage.groupSize + item); });
}

/// Neighbouring items load along the depth or across it, whichever way the operand runs. Places
/// past the operand's end repeat its last one, as their sums are never stored.
void GroupTile::copyStrip(const Side &side, const Index &firstStep, bool alongDepth,
                          Source source) {
  int64_t run = alongDepth ? kStripSteps : side.extent();
  forEachCell(side.extent() * kStripSteps, [&](const Index &cell) {
    auto [other, rest] = code.divideWithRest(cell, run);
    Index along = code.assume(rest, {0, run - 1});
    Index place = alongDepth ? other : along, step = alongDepth ? along : other;
    Index clamped = code.min(side.start + place, side.size - 1);
    Element zero = code.constant(identityOf(Binary::Add, product.dtype));
    Element element = stage.below(firstStep + step, product.steps, zero,
                                  [&](const Index &k) { return Elements{source(clamped, k)}; })[0];
    code.store(shared, step * side.pitch() + place + side.base, element);
  });
}

Elements GroupTile::addStrip(const Index &strip, const Elements &sums) {
  copyStrip(down, strip * kStripSteps, product.leftRunsAlongDepth(),
            [&](const Index &row, const Index &k) { return product.left(stage, batch, row, k); });
  copyStrip(
      across, strip * kStripSteps, product.rightRunsAlongDepth(),
      [&](const Index &column, const Index &k) { return product.right(stage, batch, k, column); });
  stage.barrier();
  int64_t steps = std::min(kStripSteps, product.steps.highest());
  Elements next = code.loop(0, steps, sums, [&](const Index &k, Elements now) {
    auto load = [&](const Side &side) {
      return llvm::map_to_vector(llvm::seq(side.block), [&](int64_t sum) {
        return code.load(shared, k * side.pitch() + side.placeOf(sum) + side.base);
      });
    };
    SmallVector<Element> lefts = load(down), rights = load(across);
    for (auto [place, sum] : llvm::enumerate(now))
      sum = product.addProduct(lefts[place / rights.size()], rights[place % rights.size()], sum);
    return now;
  });
  stage.barrier();
  return next;
}

/// A running sum loses accuracy with its length, so a part that is still long is summed in slices.
Elements GroupTile::sumDepth() {
  Dim strips = ceilDiv(product.steps, kStripSteps * parts);
  int64_t slices = std::max<int64_t>(ceilDiv(strips * kStripSteps, kMaxChain).highest(), 1);
  Dim share = ceilDiv(strips, slices);
  Elements zeros(down.block * across.block, code.constant(identityOf(Binary::Add, product.dtype)));
  return Fold(code, Binary::Add, zeros).over(slices, 1, [&](const Index &slice) {
    return code.loop(0, share, zeros, [&](const Index &strip, const Elements &sums) {
      return addStrip((part * slices + slice) * share + strip, sums);
    });
  });
}

void GroupTile::finish(const Elements &sums, Store store) {
  const Element *sum = sums.begin();
  for (int64_t row : llvm::seq(down.block))
    for (int64_t column : llvm::seq(across.block))
      code.store(shared, down.placeOf(row) * across.extent() + across.placeOf(column), *sum++);
  stage.barrier();

  forEachCell(down.extent() * across.extent(), [&](const Index &cell) {
    auto [line, rest] = code.divideWithRest(cell, across.extent());
    Index place = code.assume(rest, {0, across.extent() - 1});
    stage.ifBelow(across.start + place, product.columns, [&](const Index &column) {
      stage.ifBelow(down.start + line, product.rows, [&](const Index &row) {
        store(part, product.placeOf(batch, row, column), code.load(shared, cell));
      });
    });
  });
}

static void addTiles(Kernel &kernel, const Operands &product) {
  SmallVector<Tiling> tilings = listTilings(product, kernel.groupSize, kernel.operations.highest());
  Tiling tiling =
      tilings[kernel.choose(llvm::map_to_vector(tilings, std::mem_fn(&Tiling::describe)))];
  Parts parts({product.results(), product.steps, false, Binary::Add, product.dtype}, tiling.parts);
  auto finish = [&](Stage &stage, const Index &result, const Elements &sum) {
    stage.emitter.finish(product.op, result, sum[0]);
  };
  if (parts.count == 1)
    return kernel.addStage({kernel.operations, product.steps}, [&](Stage &stage) {
      GroupTile(stage, product, tiling).emit([&](const Index &, const Index &result, Element sum) {
        finish(stage, result, {sum});
      });
    });

  Temporary partials = parts.reserve(kernel);
  Dim operations = countFlops(product.op);
  Dim chain = ceilDiv(product.steps, kStripSteps * parts.count) * kStripSteps;
  kernel.addStage({operations, chain}, [&](Stage &stage) {
    GroupTile(stage, product, tiling)
        .emit([&](const Index &part, const Index &result, Element sum) {
          stage.store(partials, parts.placeOf(part, result), sum);
        });
  });
  parts.combineAll(kernel, partials, kernel.operations - operations, finish);
}

/// A team takes a block of a few rows or a few columns, so that it reads the other operand, the
/// matrix, once for all of them. `rows` are those of the product, or fewer.
static void addVectors(Kernel &kernel, const Operands &product, const Dim &rows) {
  bool sharesRight = rows.highest() <= product.columns.highest();
  Dim vectors = sharesRight ? rows : product.columns;
  int64_t width = always(vectors < kMinTiledSide) ? vectors.highest() : 1;
  Dim lines = sharesRight ? product.columns : rows, blocks = ceilDiv(vectors, width);
  Sums sums{product.batches * blocks * lines,
            product.steps,
            sharesRight ? product.rightRunsAlongDepth() : product.leftRunsAlongDepth(),
            Binary::Add,
            product.dtype,
            width};
  auto locate = [&](Stage &stage, const Index &result) {
    SmallVector<Index, 4> at =
        stage.code.unflatten(result, {{lines, 0}, {blocks, 0}, {product.batches, 0}});
    return std::tuple(at[2], at[1] * width, stage.code.assume(at[0], {0, lines - 1}));
  };
  auto term = [&](Stage &stage, const Index &result, const Index &k) {
    auto [batch, first, line] = locate(stage, result);
    Element zero = stage.code.constant(identityOf(Binary::Add, product.dtype));
    return llvm::map_to_vector<4>(llvm::seq(width), [&](int64_t offset) {
      Index vector = stage.code.min(first + offset, vectors - 1);
      Element left = product.left(stage, batch, sharesRight ? vector : line, k);
      return product.addProduct(left, product.right(stage, batch, k, sharesRight ? line : vector),
                                zero);
    });
  };
  addSums(kernel, sums, kernel.operations, term,
          [&](Stage &stage, const Index &result, const Elements &totals) {
            auto [batch, first, line] = locate(stage, result);
            for (int64_t offset : llvm::seq(width))
              stage.ifBelow(first + offset, vectors, [&](const Index &vector) {
                Index place = sharesRight ? product.placeOf(batch, vector, line)
                                          : product.placeOf(batch, line, vector);
                stage.emitter.finish(product.op, place, totals[offset]);
              });
          });
}

void scheduleProduct(Kernel &kernel, Operation *op) {
  Operands product(op);
  const Dim &rows = product.rows;
  bool isThin = std::min(rows.highest(), product.columns.highest()) < kMinTiledSide;
  bool isSmall = always(product.results() < kMinTiledResults) && always(product.steps <= kMaxChain);
  if (kernel.groupSize == 1 || isThin || isSmall)
    return addVectors(kernel, product, rows);
  if (always(rows > 1) || always(product.steps * product.columns < kMinDecodingMatrix))
    return addTiles(kernel, product);
  // A decoder takes its prompt as many rows, and then each token as one.
  kernel.when(equal(rows, 1), [&] { addVectors(kernel, product, 1); });
  kernel.when(rows > 1, [&] { addTiles(kernel, product); });
}

} // namespace ingot::opencl
