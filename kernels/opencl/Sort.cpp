#include "kernels/opencl/Sort.h"

#include "kernels/TopK.h"

#include <bit>

using namespace mlir;

namespace ingot::opencl {

/// The first runs are as long as this many comparisons allow, which take about as long as the
/// launch that they spare.
constexpr int64_t kCheapComparisons = 1 << 24;
constexpr int64_t kMinFirstRun = 16, kMaxFirstRun = 1024;
/// The runs that a stage merges into one.
constexpr int64_t kMergedRuns = 16;

namespace {
/// Sorted runs, each of the best elements in `span` positions of a row.
struct Runs {
  Runs(const Sort &sort, int64_t span)
      : span(span), slots(std::min(span, sort.kept.highest())), count(ceilDiv(sort.length, span)) {}

  Index placeOf(const Index &row, const Index &run, const Index &slot) const {
    return (row * count + run) * slots + slot;
  }

  int64_t span, slots;
  /// In each row.
  Dim count;
  Temporary keys{}, positions{};
};

/// An element, and the run that a stage has found its rank in.
struct Placed {
  Index row, run;
  Element rank, key, position;
};

class Sorter : Sort {
public:
  Sorter(const Sort &sort, Kernel &kernel, Ranked visit)
      : Sort(sort), kernel(kernel), visit(visit) {}
  void addStages(Key key);

private:
  bool isLast(const Runs &runs) const { return runs.span >= length.highest(); }
  Runs reserve(int64_t span);
  Element integer(Stage &stage, const Index &index) const {
    return convert(stage.code.integers(index), positionType());
  }
  void put(Stage &stage, const Runs &runs, const Placed &placed);
  void rankByCounting(const Runs &runs, Key key);
  Element countOutranking(Stage &stage, const Runs &runs, const Index &row, const Index &run,
                          Element key, Element winsTies);
  void merge(const Runs &from, const Runs &to);

  Kernel &kernel;
  Ranked visit;
};
} // namespace

Runs Sorter::reserve(int64_t span) {
  Runs runs(*this, span);
  if (!isLast(runs)) {
    runs.keys = kernel.reserve(keyType, rows * runs.count * runs.slots);
    runs.positions = kernel.reserve(positionType(), rows * runs.count * runs.slots);
  }
  return runs;
}

void Sorter::put(Stage &stage, const Runs &runs, const Placed &placed) {
  Code &code = stage.code;
  Dim room = isLast(runs) ? kept : runs.slots;
  code.branch(placed.rank < code.size(room, positionType()), [&] {
    Index rank = code.clampedIndex(placed.rank, room);
    if (isLast(runs))
      return visit(stage, placed.row, rank, placed.key, placed.position);
    Index place = runs.placeOf(placed.row, placed.run, rank);
    stage.store(runs.keys, place, placed.key);
    stage.store(runs.positions, place, placed.position);
  });
}

void Sorter::rankByCounting(const Runs &runs, Key key) {
  Dim chain = minimum(length, runs.span);
  kernel.addStage({rows * length * chain, chain}, [&](Stage &stage) {
    Code &code = stage.code;
    stage.forEachItem(rows * length, [&](const Index &item) {
      auto [row, position] = code.divideWithRest(item, length);
      Index run = code.divide(position, runs.span), first = run * runs.span;
      Element own = key(stage, row, position), place = integer(stage, position);
      Element rank = code.loop(first, code.min(first + runs.span, length), {place.number(0)},
                               [&](const Index &other, Elements count) {
                                 Element loses = outranks(key(stage, row, other), own,
                                                          integer(stage, other) < place);
                                 return Elements{count[0] + convert(loses, positionType())};
                               })[0];
      put(stage, runs, {row, run, rank, own, place});
    });
  });
}

static int64_t searchStepsIn(const Runs &runs) { return std::bit_width<uint64_t>(runs.slots); }

/// A binary search, which finds the count bit by bit.
Element Sorter::countOutranking(Stage &stage, const Runs &runs, const Index &row, const Index &run,
                                Element key, Element winsTies) {
  Code &code = stage.code;
  Element used = integer(stage, code.min(Index(length) - run * runs.span, runs.slots));
  Element highBit = used.number(static_cast<double>(std::bit_floor<uint64_t>(runs.slots)));
  auto tryBit = [&](const Index &, Elements now) {
    Element more = now[0] + now[1], last = apply(Binary::Min, more, used) - 1;
    Element other =
        stage.load(runs.keys, runs.placeOf(row, run, code.clampedIndex(last, runs.slots)));
    Element holds = compare(Comparison::Le, more, used) & outranks(other, key, winsTies);
    return Elements{select(holds, more, now[0]), now[1] >> 1};
  };
  return code.loop(0, searchStepsIn(runs), {used.number(0), highBit}, tryBit)[0];
}

void Sorter::merge(const Runs &from, const Runs &to) {
  Dim items = rows * from.count * from.slots;
  Dim chain = minimum(from.count, kMergedRuns) * searchStepsIn(from);
  kernel.addStage({items * chain, chain}, [&](Stage &stage) {
    Code &code = stage.code;
    stage.forEachItem(items, [&](const Index &item) {
      auto [line, slot] = code.divideWithRest(item, from.slots);
      auto [row, run] = code.divideWithRest(line, from.count);
      // The last run may have fewer elements than slots.
      code.branch(code.isWithin(run * from.span + slot, length), [&] {
        Element key = stage.load(from.keys, item);
        Index merged = code.divide(run, kMergedRuns), first = merged * kMergedRuns;
        auto addRun = [&](const Index &other, Elements rank) {
          Element order = integer(stage, other - run);
          Element count = countOutranking(stage, from, row, other, key, order < 0);
          return Elements{rank[0] + select(equal(order, 0), integer(stage, slot), count)};
        };
        Element rank = code.loop(first, code.min(first + kMergedRuns, from.count),
                                 {integer(stage, 0)}, addRun)[0];
        put(stage, to, {row, merged, rank, key, stage.load(from.positions, item)});
      });
    });
  });
}

void Sorter::addStages(Key key) {
  int64_t elements = std::max<int64_t>((rows * length).highest(), 1);
  int64_t span = std::clamp(kCheapComparisons / elements, kMinFirstRun, kMaxFirstRun);
  Runs runs = reserve(static_cast<int64_t>(std::bit_floor<uint64_t>(span)));
  rankByCounting(runs, key);
  while (!isLast(runs)) {
    Runs merged = reserve(runs.span * kMergedRuns);
    merge(runs, merged);
    runs = merged;
  }
}

void Sort::addStages(Kernel &kernel, Key key, Ranked visit) const {
  Sorter(*this, kernel, visit).addStages(key);
}

void schedule(Kernel &kernel, TopKOp op) {
  Dims shape = shapeOf(op.getInput());
  Sort sort{product(shape.drop_back()), shape.back(), op.getCount(), dtypeOf(op.getInput())};
  // With a row for every work-item, a heap in each does the least work.
  if (always(sort.rows >= kBusyItems) && always(sort.length <= kMaxChain))
    return kernel.addStage({sort.rows * sort.length, sort.length}, [&](Stage &stage) {
      stage.forEachItem(
          sort.rows, [&](const Index &row) { selectLargest(stage.code, stage.emitter, op, row); });
    });
  sort.addStages(
      kernel,
      [&](Stage &stage, const Index &row, const Index &position) {
        return stage.emitter.at(op.getInput(), row * sort.length + position);
      },
      [&](Stage &stage, const Index &row, const Index &rank, Element, Element position) {
        stage.code.store(stage.emitter.output(0), row * sort.kept + rank,
                         convert(position, DType::I32));
      });
}

} // namespace ingot::opencl
