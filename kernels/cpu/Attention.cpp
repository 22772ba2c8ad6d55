// Attention with a running softmax. A block of queries meets the keys a block at a time, so only
// one block of scores is ever stored. Each row keeps the largest logit so far, and its sums are
// scaled down whenever that grows.

#include "kernels/Attention.h"
#include "kernels/Math.h"
#include "kernels/cpu/TiledProduct.h"
#include "kernels/cpu/Transpose.h"

#include <cfloat>

using namespace mlir;

namespace ingot::cpu {

/// Longer blocks leave the first-level cache, and a causal mask hides fewer of them whole.
constexpr int64_t kBlockKeys = 128;
/// Most heights of a tile divide it, and its halves.
constexpr int64_t kBlockQueries = 48;

static int64_t roundUp(int64_t count, int64_t unit) {
  return llvm::divideCeilSigned(count, unit) * unit;
}

namespace {
class AttentionSchedule {
public:
  AttentionSchedule(Kernel &kernel, const FusedAttention &attention);
  void emit();

private:
  /// A range of the queries or of the keys.
  struct Span {
    Index number, first, end;
    Element isLast;
  };
  struct Block {
    Index batch;
    Span queries, keys;
  };

  void chooseTiles();
  void chooseBlocks();
  Span spanOf(const Index &number, const Dim &count, int64_t size);
  void forEachRow(const Span &queries, function_ref<void(const Index &)> body) {
    code.loop(0, queries.end - queries.first, body);
  }
  void forEachTile(TiledProduct &product, const Span &queries, TiledProduct::TileBody body);
  /// Visits a row of `logits` a step at a time, up to the first that is all padding.
  Element foldRow(const Block &block, const Index &row, Element initial,
                  function_ref<Element(Element, const Index &)> body);

  /// No condition never holds.
  void unless(Element condition, function_ref<void()> body) {
    code.branch(condition ? apply(Unary::Not, condition) : Element(), body);
  }
  Element holdsForAllRows(const Span &queries, function_ref<Element(const Index &)> test);
  Element isRowBelow(const Block &block, const Index &row, Element bound);

  void startRows(const Span &queries);
  Element isMaskedOut(const Block &block);
  Element isOutweighed(const Block &block);
  void addBlock(const Block &block);
  void transposeKeys(const Index &batch, const Index &firstKey);
  void multiplyByKeys(const Block &block);
  void storeLogits(const Block &block, const Index &row, Operation *source, bool isZero);
  void raiseMaxima(const Block &block);
  void takePowers(const Block &block, const Index &row);
  void multiplyByValues(const Block &block);
  void finishRows(const Index &batch, const Span &queries);

  Kernel &kernel;
  Code &code;
  const FusedAttention &attention;
  TiledProduct byKeys, byValues;
  /// The lanes that the softmax takes at once.
  int64_t step;
  int64_t blockQueries = kBlockQueries, blockKeys = 0, logitPitch = 0, sumPitch = 0;
  /// One panel of the keys, unless they lie as the product reads them.
  std::optional<Memory> keyPanel;
  /// A row for each query of the block. `logits` holds first scores and last weights.
  Memory logits, sums, totals;
  /// A number for each: its largest logit so far, and what its sums shrink by.
  Memory maxima, factors;
};
} // namespace

AttentionSchedule::AttentionSchedule(Kernel &kernel, const FusedAttention &attention)
    : kernel(kernel), code(kernel.code), attention(attention), byKeys(kernel, attention.scores),
      byValues(kernel, attention.output),
      step(always(byKeys.columns <= kernel.lanes) ? kernel.lanes : kernel.lanesForLongChain()) {
  chooseTiles();
  chooseBlocks();
  auto perQuery = [&](int64_t count) { return code.scratch(DType::F32, blockQueries * count); };
  logits = perQuery(logitPitch);
  sums = perQuery(sumPitch);
  totals = perQuery(step);
  maxima = perQuery(1);
  factors = code.scratch(DType::F32, roundUp(blockQueries, kernel.lanes));
  byValues.microkernel.readFromScratch(Microkernel::kLeft, logits, logitPitch);
}

void AttentionSchedule::chooseTiles() {
  int64_t rows = std::min(byKeys.rows.highest(), kBlockQueries);
  if (!byValues.packed)
    byValues.tile = chooseTile(kernel.target, DType::F32, rows, rows, byValues.columns);
  if (byKeys.packed || StrideAnalysis::loadsWholeVectors(byKeys.rhs, 1))
    return;
  // The panel is whole vectors, and leaves half of the scratch for the rest.
  int64_t depth = byKeys.depth.value();
  int64_t fitting = kernel.target.scratchBytes() / 2 / (depth * bytesOf(DType::F32));
  int64_t keys = std::min({byKeys.columns.highest(), kBlockKeys, std::max<int64_t>(fitting, 1)});
  byKeys.tile = chooseTile(kernel.target, DType::F32, rows, rows, roundUp(keys, kernel.lanes));
  keyPanel = code.scratch(DType::F32, depth * byKeys.tile.columns);
  byKeys.microkernel.readFromScratch(Microkernel::kRight, *keyPanel, byKeys.tile.columns);
}

void AttentionSchedule::chooseBlocks() {
  // A row has a cost for each block. Packed keys have none for each block of queries.
  int64_t stretch = byKeys.packed && !attention.findUnmasked() ? 2 : 1;
  blockQueries /= stretch;
  blockKeys = roundUp(std::min(byKeys.columns.highest(), stretch * kBlockKeys),
                      std::lcm(byKeys.tile.columns, kernel.lanes));
  logitPitch = blockKeys + step;
  sumPitch = roundUp(byValues.columns.value(), kernel.lanes);
  int64_t rowBytes = (logitPitch + sumPitch + step) * bytesOf(DType::F32);
  while (blockQueries % 2 == 0 && blockQueries * rowBytes > kernel.target.scratchBytes())
    blockQueries /= 2;
  if (byKeys.rows.highest() <= blockQueries) {
    blockQueries = byKeys.rows.highest();
    return;
  }
  for (TiledProduct *product : {&byKeys, &byValues})
    while (blockQueries % product->tile.rows != 0)
      --product->tile.rows;
}

AttentionSchedule::Span AttentionSchedule::spanOf(const Index &number, const Dim &count,
                                                  int64_t size) {
  if (always(count <= size))
    return {0, 0, count, {}};
  return {number, number * size, code.min((number + 1) * size, count),
          code.isWithin(Index(ceilDiv(count, size) - 1) - number, 1)};
}

void AttentionSchedule::forEachTile(TiledProduct &product, const Span &queries,
                                    TiledProduct::TileBody body) {
  product.forEachTile(code.divide(queries.first, product.tile.rows),
                      code.divide(queries.end, product.tile.rows), queries.isLast, body);
}

Element AttentionSchedule::foldRow(const Block &block, const Index &row, Element initial,
                                   function_ref<Element(Element, const Index &)> body) {
  Index steps = code.divide(block.keys.end - block.keys.first + (step - 1), step);
  return code
      .loop(0, steps, {initial.spread(step)},
            [&](const Index &number, Elements now) -> Elements {
              return {body(now.front(), row * logitPitch + number * step + Index::lanes(step))};
            })
      .front();
}

void AttentionSchedule::emit() {
  Dim queryBlocks = ceilDiv(byKeys.rows, blockQueries), units = byKeys.batches * queryBlocks;
  // Two multiply-adds start in a cycle, and a softmax takes about as long as this many.
  constexpr int64_t kSoftmaxDepth = 24;
  Dim terms = sizeOf(attention.logits) * (byKeys.depth + byValues.columns + kSoftmaxDepth);
  kernel.expect(static_cast<double>(terms.highest()) / static_cast<double>(2 * kernel.lanes),
                units);
  kernel.parallel(units, [&](const Index &unit) {
    auto [batch, number] = code.divideWithRest(unit, queryBlocks);
    Span queries = spanOf(number, byKeys.rows, blockQueries);
    startRows(queries);
    code.loop(0, ceilDiv(byKeys.columns, blockKeys), [&](const Index &keyBlock) {
      Block block{batch, queries, spanOf(keyBlock, byKeys.columns, blockKeys)};
      unless(isMaskedOut(block), [&] { addBlock(block); });
    });
    finishRows(batch, queries);
  });
}

void AttentionSchedule::startRows(const Span &queries) {
  Element zero = code.constant(identityOf(Binary::Add, DType::F32)).number(0);
  // Lanes past the last row are computed too, and could be slow if they held denormals.
  code.forEachPiece(factors.size, kernel.lanes, [&](const Index &start, int64_t used) {
    code.store(factors, start + Index::lanes(used), zero);
  });
  forEachRow(queries, [&](const Index &row) {
    // From minus infinity, a block of nothing else would give NaN.
    code.store(maxima, row, zero.number(-FLT_MAX));
    code.store(totals, row * step + Index::lanes(step), zero);
    code.forEachPiece(sumPitch, kernel.lanes, [&](const Index &start, int64_t used) {
      code.store(sums, row * sumPitch + start + Index::lanes(used), zero);
    });
  });
}

/// From the last row up, since under a causal mask that one sees most.
Element AttentionSchedule::holdsForAllRows(const Span &queries,
                                           function_ref<Element(const Index &)> test) {
  Elements last = code.loopWhile(
      {code.integers(queries.end - queries.first),
       code.constant(identityOf(Binary::And, DType::Bool))},
      [](Elements now) { return (now[0] > 0) & now[1]; },
      [&](Elements now) -> Elements {
        return {now[0] - 1, test(code.clampedIndex(now[0] - 1, blockQueries))};
      });
  return last[1];
}

/// False if there is a NaN.
Element AttentionSchedule::isRowBelow(const Block &block, const Index &row, Element bound) {
  Element misses = foldRow(block, row, bound.number(0), [&](Element now, const Index &place) {
    return select(code.load(logits, place) < bound, now, now.number(1));
  });
  return equal(combineLanes(Binary::Add, misses), 0);
}

/// Looks at the mask alone.
Element AttentionSchedule::isMaskedOut(const Block &block) {
  Operation *unmasked = attention.findUnmasked();
  if (!unmasked || always(byKeys.columns <= blockKeys))
    return {};
  return holdsForAllRows(block.queries, [&](const Index &row) {
    storeLogits(block, row, unmasked, /*isZero=*/true);
    Element most = code.load(maxima, row);
    return isRowBelow(block, row, most.number(kHidden)) & (most > kVisible);
  });
}

/// Whether all of the block's weights are zero. A mask such as -1e9 shows only here.
Element AttentionSchedule::isOutweighed(const Block &block) {
  if (!attention.findUnmasked() || always(byKeys.columns <= blockKeys))
    return {};
  return holdsForAllRows(block.queries, [&](const Index &row) {
    return isRowBelow(block, row, code.load(maxima, row) + kVanishingExponent);
  });
}

void AttentionSchedule::addBlock(const Block &block) {
  multiplyByKeys(block);
  forEachRow(block.queries,
             [&](const Index &row) { storeLogits(block, row, attention.scores, false); });
  unless(isOutweighed(block), [&] {
    raiseMaxima(block);
    forEachRow(block.queries, [&](const Index &row) { takePowers(block, row); });
    multiplyByValues(block);
  });
}

/// Past the last key the panel repeats it.
void AttentionSchedule::transposeKeys(const Index &batch, const Index &firstKey) {
  int64_t width = byKeys.tile.columns, lanes = kernel.lanes;
  Dim keys = byKeys.columns;
  code.loop(0, width / lanes, [&](const Index &square) {
    code.forEachPiece(byKeys.depth, lanes, [&](const Index &firstDepth, int64_t count) {
      Index depths = batch * byKeys.depth + firstDepth + Index::lanes(count);
      Elements rows;
      for (int64_t lane : llvm::seq(lanes)) {
        Index key = code.min(firstKey + square * lanes + lane, keys - 1);
        Element row = kernel.emitter.at(byKeys.rhs, depths * keys + key);
        rows.push_back(padLanes(row, count, lanes, row.number(0)));
      }
      rows = transposeSquare(rows);
      for (int64_t depth : llvm::seq(count))
        code.store(*keyPanel, (firstDepth + depth) * width + square * lanes + Index::lanes(lanes),
                   rows[depth]);
    });
  });
}

void AttentionSchedule::multiplyByKeys(const Block &block) {
  int64_t width = byKeys.tile.columns;
  auto sumPanel = [&](const Index &firstKey, int64_t count) {
    forEachTile(byKeys, block.queries, [&](const Index &, const Index &firstRow, int64_t height) {
      Elements tile = byKeys.sum(block.batch, firstRow, height,
                                 keyPanel ? 0 : byKeys.panelAt(block.batch, firstKey), count);
      Index corner = (firstRow - block.queries.first) * logitPitch + firstKey - block.keys.first;
      const Element *sum = tile.begin();
      for (int64_t row : llvm::seq(height))
        for (const Index &column : kernel.vectors(0, count))
          code.store(logits, corner + row * logitPitch + wholeVector(column), *sum++);
    });
  };
  code.loop(code.divide(block.keys.first, width), code.divide(block.keys.end + (width - 1), width),
            [&](const Index &panel) {
              if (!keyPanel)
                return byKeys.withPanel(panel, sumPanel);
              transposeKeys(block.batch, panel * width);
              sumPanel(panel * width, width);
            });
}

/// Takes the result of `source` to be what `logits` holds, or zero. The row ends in padding.
void AttentionSchedule::storeLogits(const Block &block, const Index &row, Operation *source,
                                    bool isZero) {
  Dim keys = byKeys.columns;
  Index query = code.assume(block.queries.first + row, {0, byKeys.rows - 1});
  Index place = row * logitPitch - block.keys.first;
  Element minusInfinity = code.constant(identityOf(Binary::Max, DType::F32));
  auto storePiece = [&](const Index &firstKey, int64_t count) {
    Index key = firstKey + Index::lanes(count);
    kernel.emitter.provide(source,
                           isZero ? minusInfinity.number(0) : code.load(logits, place + key));
    code.store(
        logits, place + key,
        kernel.emitter.at(attention.logits, (block.batch * byKeys.rows + query) * keys + key));
    kernel.emitter.provide(source, {});
  };
  if (source->getResult(0) != attention.logits) {
    code.loop(code.divide(block.keys.first, kernel.lanes),
              code.divide(block.keys.end, kernel.lanes), [&](const Index &number) {
                storePiece(code.assume(number, {0, keys / kernel.lanes - 1}) * kernel.lanes,
                           kernel.lanes);
              });
    code.branch(block.keys.isLast, [&] { code.forEachShortPiece(keys, kernel.lanes, storePiece); });
  }
  code.store(logits, place + block.keys.end + Index::lanes(step), minusInfinity);
}

/// A NaN is passed over, and shows in its power.
static Element larger(Element a, Element b) { return select(b > a, b, a); }

void AttentionSchedule::raiseMaxima(const Block &block) {
  forEachRow(block.queries, [&](const Index &row) {
    Element most =
        foldRow(block, row, code.load(maxima, row), [&](Element now, const Index &place) {
          return larger(now, code.load(logits, place));
        });
    for (int64_t half = step / 2; half > 0; half /= 2)
      most = larger(most.firstLanes(half), lanesFrom(most, half).firstLanes(half));
    code.store(factors, row, code.load(maxima, row) - most);
    code.store(maxima, row, most);
  });
  Index rows = block.queries.end - block.queries.first;
  code.loop(0, code.divide(rows + (kernel.lanes - 1), kernel.lanes), [&](const Index &number) {
    Index place = number * kernel.lanes + Index::lanes(kernel.lanes);
    code.store(factors, place, expOfNegative(code.load(factors, place)));
  });
}

void AttentionSchedule::takePowers(const Block &block, const Index &row) {
  int halvings = attention.halvings();
  Element most = code.load(maxima, row);
  Element total = foldRow(block, row, most.number(0), [&](Element now, const Index &place) {
    Element power = expOfNegative(code.load(logits, place) - most, halvings);
    code.store(logits, place, power);
    return now + power;
  });
  Index place = row * step + Index::lanes(step);
  code.store(totals, place, multiplyAdd(code.load(totals, place), code.load(factors, row), total));
}

void AttentionSchedule::multiplyByValues(const Block &block) {
  auto sumPanel = [&](const Index &firstColumn, int64_t count) {
    forEachTile(byValues, block.queries, [&](const Index &, const Index &firstRow, int64_t height) {
      Index top = firstRow - block.queries.first;
      Elements tile = byValues.microkernel.sum({.left = top * logitPitch - block.keys.first,
                                                .right = byValues.panelAt(block.batch, firstColumn),
                                                .rows = height,
                                                .columns = count,
                                                .firstPart = block.keys.first,
                                                .endPart = block.keys.end});
      const Element *sum = tile.begin();
      for (int64_t row : llvm::seq(height)) {
        for (const Index &column : kernel.vectors(0, count)) {
          Index place = (top + row) * sumPitch + firstColumn + wholeVector(column);
          code.store(sums, place,
                     multiplyAdd(code.load(sums, place), code.load(factors, top + row), *sum++));
        }
      }
    });
  };
  code.forEachPiece(byValues.columns, byValues.tile.columns, sumPanel);
}

void AttentionSchedule::finishRows(const Index &batch, const Span &queries) {
  code.loop(queries.first, queries.end, [&](const Index &query) {
    Index row = query - queries.first;
    Element total = combineLanes(Binary::Add, code.load(totals, row * step + Index::lanes(step)));
    code.forEachPiece(byValues.columns, kernel.lanes, [&](const Index &start, int64_t used) {
      Index column = start + Index::lanes(used);
      attention.finish(kernel.emitter, batch * byKeys.rows + query, column,
                       code.load(sums, row * sumPitch + column), total);
    });
  });
}

void schedule(Kernel &kernel, const FusedAttention &attention) {
  AttentionSchedule(kernel, attention).emit();
}

} // namespace ingot::cpu
