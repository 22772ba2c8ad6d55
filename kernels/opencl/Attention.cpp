// Attention with a running softmax (flash attention). A work-group has a tile of the result, and
// meets the keys a block at a time, so that scores are only ever in local memory. Each query keeps
// its largest logit so far, and its sums are scaled down whenever that grows.
//
// Where queries are few, as in decoding, the keys are split into parts. A second stage scales the
// sums of the parts to their common maximum.

#include "kernels/Attention.h"
#include "kernels/Reduction.h"
#include "kernels/opencl/GroupTile.h"

#include <cfloat>
#include <cmath>

using namespace mlir;

namespace ingot::opencl {

/// The keys of a block, unless a line of work-items is longer.
constexpr int64_t kBlockKeys = 2 * kStripSteps;
/// These bound a work-item's registers and a group's local memory. Longer values take several
/// tiles, each of which computes the scores again.
constexpr int64_t kMaxSums = 32, kMaxBlockColumns = 16, kMaxTileColumns = 128;
/// The queries that a work-item may have sums of.
constexpr std::array<int64_t, 3> kBlockQueries = {4, 2, 1};

namespace {
/// Of some of a query's keys: the largest logit, and the sum of the powers that are relative to it.
struct Softmax {
  Element most, total;
};

/// The two products, and the queries of them that a form of the kernel takes.
struct Products {
  const FusedAttention &attention;
  Operands byKeys, byValues;
  Dim rows;

  const Dim &keys() const { return byKeys.columns; }
  Dim queries() const { return byKeys.batches * rows; }
};

/// One work-group's tile of the result.
class AttentionTile {
public:
  AttentionTile(Stage &stage, const Products &products, const Tiling &tiling);

  using Store = function_ref<void(const Index &part, const GroupTile::Corner &place, Element sum,
                                  const Softmax &softmax)>;
  void emit(Store store);

private:
  Index cellOf(const Index &line, const Index &key) const { return line * (blockKeys + 1) + key; }
  /// Runs `body` on one item for each query.
  void forEachQuery(function_ref<void(const Index &)> body);
  Element foldLine(const Index &line, Binary combiner, Element start);
  void storeLogits(const Index &block);
  void takePowers();
  Elements addValues(const Index &block, Elements sums);

  Stage &stage;
  Code &code;
  const Products &products;
  Tiling tiling, ofScores;
  int64_t queries, blockKeys;
  GroupTile::Place place;
  Memory shared;
  /// A line for each query, with first the block's logits and then their powers.
  Memory weights;
  /// For each query: its `Softmax` so far, and what the latest block has scaled its sums by.
  Memory maxima, totals, factors;
  GroupTile values;
};
} // namespace

static int64_t blockKeysOf(const Tiling &tiling) {
  return std::max(kBlockKeys, tiling.across.items);
}

AttentionTile::AttentionTile(Stage &stage, const Products &products, const Tiling &tiling)
    : stage(stage), code(stage.code), products(products), tiling(tiling),
      ofScores{tiling.down, {tiling.across.items, blockKeysOf(tiling) / tiling.across.items}},
      queries(tiling.down.extent()), blockKeys(blockKeysOf(tiling)),
      place(GroupTile::startGroups(stage, products.byValues, products.rows, tiling)),
      shared(stage.local(DType::F32,
                         std::max(GroupTile::roomFor(tiling), GroupTile::roomFor(ofScores)))),
      weights(stage.local(DType::F32, queries * (blockKeys + 1))),
      maxima(stage.local(DType::F32, queries)), totals(stage.local(DType::F32, queries)),
      factors(stage.local(DType::F32, queries)),
      values(stage, products.byValues, tiling, shared, place.item, place.corner) {}

void AttentionTile::forEachQuery(function_ref<void(const Index &)> body) {
  values.forEachCell(queries, 1, [&](const Index &line, const Index &) { body(line); });
}

Element AttentionTile::foldLine(const Index &line, Binary combiner, Element start) {
  return code.loop(0, blockKeys, {start}, [&](const Index &key, Elements now) {
    return Elements{apply(combiner, now[0], code.load(weights, cellOf(line, key)))};
  })[0];
}

/// Past the last key they are minus infinity.
void AttentionTile::storeLogits(const Index &block) {
  const Operands &product = products.byKeys;
  GroupTile::Corner corner{place.corner.batch, place.corner.row, block * blockKeys};
  GroupTile scores(stage, product, ofScores, shared, place.item, corner);
  Elements sums = code.loop(
      0, ceilDiv(product.steps, kStripSteps), scores.zeros(),
      [&](const Index &strip, const Elements &now) { return scores.addStrip(strip, now); });
  scores.forEachSum(sums, [&](const Index &line, const Index &offset, Element score) {
    Index query = code.min(corner.row + line, product.rows - 1);
    stage.emitter.provide(product.op, score);
    auto logitOf = [&](const Index &key) {
      return Elements{
          stage.emitter.at(products.attention.logits, product.placeOf(corner.batch, query, key))};
    };
    code.store(
        weights, cellOf(line, offset),
        stage.below(corner.column + offset, products.keys(), score.number(-INFINITY), logitOf)[0]);
  });
  stage.barrier();
}

void AttentionTile::takePowers() {
  forEachQuery([&](const Index &line) {
    Element before = code.load(maxima, line), most = foldLine(line, Binary::Max, before);
    code.store(maxima, line, most);
    code.store(factors, line, apply(Unary::Exp, before - most));
  });
  stage.barrier();
  values.forEachCell(queries, blockKeys, [&](const Index &line, const Index &key) {
    Element shifted = code.load(weights, cellOf(line, key)) - code.load(maxima, line);
    code.store(weights, cellOf(line, key),
               apply(Unary::Exp, shifted) * std::exp2(-products.attention.halvings()));
  });
  stage.barrier();
  forEachQuery([&](const Index &line) {
    Element before = code.load(totals, line), added = foldLine(line, Binary::Add, before.number(0));
    code.store(totals, line, multiplyAdd(before, code.load(factors, line), added));
  });
}

Elements AttentionTile::addValues(const Index &block, Elements sums) {
  for (auto [index, sum] : llvm::enumerate(sums))
    sum = sum * code.load(factors, values.lineOf(index));
  int64_t strips = blockKeys / kStripSteps;
  return code.loop(0, strips, sums, [&](const Index &strip, const Elements &now) {
    return values.addStrip(block * strips + strip, now, [&](const Index &line, const Index &step) {
      return code.load(weights, cellOf(line, strip * kStripSteps + step));
    });
  });
}

void AttentionTile::emit(Store store) {
  Elements sums = values.zeros();
  forEachQuery([&](const Index &line) {
    // From minus infinity, a block of nothing else would give NaN.
    code.store(maxima, line, sums[0].number(-FLT_MAX));
    code.store(totals, line, sums[0]);
  });
  Dim share = ceilDiv(products.keys(), blockKeys * tiling.parts);
  sums = code.loop(0, stage.rounds(share), sums, [&](const Index &number, const Elements &now) {
    Index block = place.part * share + number;
    storeLogits(block);
    takePowers();
    return addValues(block, now);
  });
  values.forEachResult(sums, [&](const Index &row, const Index &column, Element sum) {
    Index line = code.assume(row - place.corner.row, {0, queries - 1});
    store(place.part, {place.corner.batch, row, column}, sum,
          {code.load(maxima, line), code.load(totals, line)});
  });
}

static int64_t countItems(const Products &products, const Tiling &tiling) {
  Dim tiles = ceilDiv(products.rows, tiling.down.extent()) *
              ceilDiv(products.byValues.columns, tiling.across.extent());
  return std::max<int64_t>((products.byKeys.batches * tiles * tiling.groupSize()).highest(), 1);
}

static Dim operationsOf(const Kernel &kernel, const Products &products) {
  return products.rows == products.byKeys.rows
             ? kernel.operations
             : 2 * products.queries() * products.keys() *
                   (products.byKeys.steps + products.byValues.columns);
}

static int64_t choosePartCount(const Kernel &kernel, const Products &products,
                               const Tiling &tiling) {
  int64_t items = countItems(products, tiling), keys = products.keys().highest();
  if (!isWorthSplitting(items, keys, operationsOf(kernel, products).highest()))
    return 1;
  Dim bytes = products.queries() * products.byValues.columns * bytesOf(DType::F32);
  return std::min({partsToFill(kBusyItems, items, keys),
                   llvm::divideCeilSigned(keys, blockKeysOf(tiling)),
                   mostPartsOf(bytes.highest())});
}

/// First comes the tallest tile that keeps a device busy, or else the shortest.
static SmallVector<Tiling> listTilings(const Kernel &kernel, const Products &products) {
  int64_t down = products.rows == 1 || kernel.groupSize == 1 ? 1 : kItemsDown;
  int64_t across = kernel.groupSize / down;
  int64_t columns = ceilDiv(products.byValues.columns, across).value();
  if (columns > kLocalRun)
    columns = llvm::divideCeilSigned(columns, kLocalRun) * kLocalRun;
  columns = std::min({columns, kMaxBlockColumns, kMaxTileColumns / across});
  SmallVector<Tiling> tilings;
  for (int64_t block : kBlockQueries)
    if (block == 1 || (block * columns <= kMaxSums && possibly(2 * products.rows > down * block)))
      tilings.push_back({{down, block}, {across, std::max<int64_t>(columns, 1)}});
  auto *first = std::find_if(tilings.begin(), tilings.end() - 1, [&](const Tiling &tiling) {
    return countItems(products, tiling) >= kBusyItems;
  });
  std::rotate(tilings.begin(), first, first + 1);
  for (Tiling &tiling : tilings)
    tiling.parts = choosePartCount(kernel, products, tiling);
  return tilings;
}

static void finish(Stage &stage, const Products &products, const GroupTile::Corner &place,
                   Element sum, Element total) {
  products.attention.finish(stage.emitter, place.batch * products.byValues.rows + place.row,
                            place.column, sum, total);
}

namespace {
/// What each part of the keys hands on.
class Partials {
public:
  Partials(Kernel &kernel, const Products &products, int64_t parts)
      : products(products), parts(parts), columns(products.byValues.columns),
        sums(kernel.reserve(DType::F32, parts * products.queries() * columns)),
        maxima(kernel.reserve(DType::F32, parts * products.queries())),
        totals(kernel.reserve(DType::F32, parts * products.queries())) {}

  void store(Stage &stage, const Index &part, const GroupTile::Corner &place, Element sum,
             const Softmax &softmax) const {
    Index line = lineOf(part, place);
    stage.store(sums, line * columns + place.column, sum);
    stage.code.branch(stage.code.isWithin(place.column, 1), [&] {
      stage.store(maxima, line, softmax.most);
      stage.store(totals, line, softmax.total);
    });
  }

  /// Adds the stage that gives the results.
  void combine(Kernel &kernel) const {
    Dim results = products.queries() * columns;
    kernel.addStage({2 * parts * results, parts}, [&](Stage &stage) {
      stage.forEachItem(results, [&](const Index &result) {
        SmallVector<Index, 4> at = stage.code.unflatten(
            result, {{columns, 0}, {products.rows, 0}, {products.byKeys.batches, 0}});
        combineAt(stage, {at[2], at[1], at[0]});
      });
    });
  }

private:
  Index lineOf(const Index &part, const GroupTile::Corner &place) const {
    return part * products.queries() + place.batch * products.rows + place.row;
  }

  void combineAt(Stage &stage, const GroupTile::Corner &place) const {
    Code &code = stage.code;
    Element most = Fold(code, Binary::Max, {code.constant(identityOf(Binary::Max, DType::F32))})
                       .over(parts, 1, [&](const Index &part) {
                         return Elements{stage.load(maxima, lineOf(part, place))};
                       })[0];
    Elements all =
        Fold(code, Binary::Add, Elements(2, most.number(0))).over(parts, 1, [&](const Index &part) {
          Index line = lineOf(part, place);
          Element factor = apply(Unary::Exp, stage.load(maxima, line) - most);
          return Elements{factor * stage.load(sums, line * columns + place.column),
                          factor * stage.load(totals, line)};
        });
    finish(stage, products, place, all[0], all[1]);
  }

  const Products &products;
  int64_t parts;
  Dim columns;
  Temporary sums, maxima, totals;
};
} // namespace

static void addStages(Kernel &kernel, const Products &products, const Tiling &tiling) {
  std::optional<Partials> partials;
  if (tiling.parts > 1)
    partials.emplace(kernel, products, tiling.parts);
  Dim chain = maximum(ceilDiv(products.keys(), tiling.parts), products.byKeys.steps);
  kernel.addStage({operationsOf(kernel, products), chain}, [&](Stage &stage) {
    AttentionTile(stage, products, tiling)
        .emit([&](const Index &part, const GroupTile::Corner &place, Element sum,
                  const Softmax &softmax) {
          if (partials)
            partials->store(stage, part, place, sum, softmax);
          else
            finish(stage, products, place, sum, softmax.total);
        });
  });
  if (partials)
    partials->combine(kernel);
}

void schedule(Kernel &kernel, const FusedAttention &attention) {
  Operands byKeys(attention.scores), byValues(attention.output);
  Products all{attention, byKeys, byValues, byKeys.rows}, one{attention, byKeys, byValues, 1};
  auto addAll = [&] { addStages(kernel, all, chooseTiling(kernel, listTilings(kernel, all))); };
  if (all.rows.isFixed() || always(all.rows > 1))
    return addAll();
  // A decoder takes its prompt as many rows, and then each token as one.
  kernel.when(equal(all.rows, 1), [&] { addStages(kernel, one, listTilings(kernel, one)[0]); });
  kernel.when(all.rows > 1, addAll);
}

} // namespace ingot::opencl
