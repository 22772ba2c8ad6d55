// Matrix products (GEMM), and through `windows` the dense convolutions.
//
// A work-group computes a tile of the result. Where tiles are too few, as in a filter's gradient,
// the depth is split into parts.
//
// A product with too few rows or columns to reuse a strip (GEMV) is a reduction.

#include "dialect/Flops.h"
#include "kernels/Reduction.h"
#include "kernels/opencl/GroupTile.h"
#include "kernels/opencl/Parts.h"

using namespace mlir;

namespace ingot::opencl {

/// Below these, tiles would be mostly padding, or too few to share out.
constexpr int64_t kMinTiledSide = 4, kMinTiledResults = 512;
/// With a smaller matrix, a single row is not worth a form of its own.
constexpr int64_t kMinDecodingMatrix = 1 << 16;

/// A running sum loses accuracy with its length, so a part that is still long is summed in slices.
/// All groups take as many strips, if only empty ones.
static Elements sumPart(Stage &stage, GroupTile &tile, const Index &part, const Dim &strips) {
  Code &code = stage.code;
  int64_t slices = std::max<int64_t>(ceilDiv(strips * kStripSteps, kMaxChain).highest(), 1);
  Dim share = ceilDiv(strips, slices);
  return Fold(code, Binary::Add, tile.zeros()).over(slices, 1, [&](const Index &slice) {
    Index first = (part * slices + slice) * share;
    return code.loop(0, stage.rounds(share), tile.zeros(),
                     [&](const Index &strip, const Elements &sums) {
                       return tile.addStrip(first + strip, sums);
                     });
  });
}

using StorePart = function_ref<void(Stage &, const Index &part, const Index &result, Element sum)>;

static void addTileStage(Kernel &kernel, const Operands &product, const Tiling &tiling,
                         const Dim &operations, StorePart store) {
  Dim strips = ceilDiv(product.steps, kStripSteps * tiling.parts);
  kernel.addStage({operations, minimum(strips * kStripSteps, product.steps)}, [&](Stage &stage) {
    Memory shared = stage.local(product.dtype, GroupTile::roomFor(tiling));
    GroupTile::Place place = GroupTile::startGroups(stage, product, product.rows, tiling);
    GroupTile tile(stage, product, tiling, shared, place.item, place.corner);
    tile.forEachResult(sumPart(stage, tile, place.part, strips),
                       [&](const Index &row, const Index &column, Element sum) {
                         store(stage, place.part, product.placeOf(place.corner.batch, row, column),
                               sum);
                       });
  });
}

static void addTiles(Kernel &kernel, const Operands &product) {
  Tiling tiling =
      chooseTiling(kernel, listTilings(product, kernel.groupSize, kernel.operations.highest()));
  if (tiling.parts == 1)
    return addTileStage(kernel, product, tiling, kernel.operations,
                        [&](Stage &stage, const Index &, const Index &result, Element sum) {
                          stage.emitter.finish(product.op, result, sum);
                        });

  Parts parts({product.results(), product.steps, false, Binary::Add, product.dtype}, tiling.parts);
  Temporary partials = parts.reserve(kernel);
  Dim operations = countFlops(product.op);
  addTileStage(kernel, product, tiling, operations,
               [&](Stage &stage, const Index &part, const Index &result, Element sum) {
                 stage.store(partials, parts.placeOf(part, result), sum);
               });
  parts.combineAll(kernel, partials, kernel.operations - operations,
                   [&](Stage &stage, const Index &result, const Elements &sum) {
                     stage.emitter.finish(product.op, result, sum[0]);
                   });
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
