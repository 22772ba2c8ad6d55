// `top_k`: a heap selects, behind a filter that turns whole vectors away, and a quicksort sorts.

#include "kernels/TopK.h"
#include "kernels/cpu/Kernel.h"

namespace ingot::cpu {

/// Up to this many entries, a quicksort saves less than its code costs.
constexpr int64_t kMaxHeapSort = 128;

/// Leaves the best entries in a heap. Late in a long row, few elements beat its top.
static void selectBest(Kernel &kernel, Ranking &row) {
  constexpr int64_t kMinVectors = 8;
  Code &code = kernel.code;
  int64_t lanes = kernel.lanes;
  Dim rest = row.size - row.count;
  Dim vectors = rest.highest() < kMinVectors * lanes || lanes == 1 ? 0 : rest / lanes;
  row.makeHeap();
  code.loop(0, vectors, [&](const Index &number) {
    Index first = number * lanes + row.count;
    Element worst = row.keyOf(row.read(row.integer(0)));
    Element wins = outranks(row.keysAt(first + Index::lanes(lanes)), worst,
                            code.constant(Array(DType::Bool, {})));
    code.branch(combineLanes(Binary::Or, wins), [&] { row.admit(first, first + lanes); });
  });
  row.admit(vectors * lanes + row.count, row.size);
}

/// A slot of the range that no ordinary pattern in the input is related to (Fibonacci hashing).
static Element choosePivot(Element begin, Element end) {
  constexpr double kGoldenFraction = 0x9E3779B9;
  auto wide = [](Element x) { return convert(x, DType::U64); };
  Element fraction = reinterpret(begin + end, DType::U32) * kGoldenFraction;
  return begin + convert((wide(fraction) * wide(end - begin)) >> 32, DType::I32);
}

/// Lomuto's partition, with no branch to mispredict. Returns the pivot's slot.
static Element partition(Code &code, Ranking &row, Element begin, Element end) {
  // A block of entries is compared before any of them moves, or each load would wait until the last
  // comparison has said where the last store went.
  constexpr int64_t kBlock = 128;
  Memory wins = code.scratch(DType::I32, kBlock);
  Element chosen = choosePivot(begin, end), last = end - 1;
  Element pivot = row.read(chosen), key = row.keyOf(pivot);
  row.write(chosen, row.read(last));
  auto splitBlock = [&](const Elements &now) {
    Index length = code.clampedIndex(last - now[0], kBlock + 1);
    code.loop(0, length, [&](const Index &step) {
      Element entry = row.read(now[0] + row.integer(step));
      code.store(wins, step, outranks(row.keyOf(entry), key, entry < pivot));
    });
    auto move = [&](const Index &step, const Elements &front) {
      Element slot = now[0] + row.integer(step), entry = row.read(slot);
      row.write(slot, row.read(front[0]));
      row.write(front[0], entry);
      return Elements{front[0] + code.load(wins, step)};
    };
    return Elements{now[0] + row.integer(length), code.loop(0, length, {now[1]}, move)[0]};
  };
  Element middle = code.loopWhile(
      {begin, begin}, [&](const Elements &now) { return now[0] < last; }, splitBlock)[1];
  row.write(last, row.read(middle));
  row.write(middle, pivot);
  return middle;
}

/// Gives up on an input that is made to defeat its pivots (introsort). Returns whether it has.
static Element quicksort(Code &code, Ranking &row) {
  // The shorter side of a partition comes first, so a range waits for at most each bit of a count.
  constexpr int64_t kMaxWaiting = 32;
  // The steps for each entry and each bit of the count. It is expected to take 1.4.
  constexpr int64_t kPatience = 4;
  Memory begins = code.scratch(DType::I32, kMaxWaiting),
         ends = code.scratch(DType::I32, kMaxWaiting);
  auto push = [&](Element waiting, Element begin, Element end) {
    Index top = code.clampedIndex(waiting, kMaxWaiting);
    code.store(begins, top, begin);
    code.store(ends, top, end);
    return waiting + convert(end - begin > 1, DType::I32);
  };
  auto splitTop = [&](const Elements &now) {
    Index top = code.clampedIndex(now[0] - 1, kMaxWaiting);
    Element begin = code.load(begins, top), end = code.load(ends, top);
    Element middle = partition(code, row, begin, end),
            isFrontLonger = middle - begin > end - middle - 1;
    Element waiting = now[0] - 1;
    for (Element isFront : {isFrontLonger, apply(Unary::Not, isFrontLonger)})
      waiting = push(waiting, select(isFront, begin, middle + 1), select(isFront, middle, end));
    return Elements{waiting, now[1] - convert(end - begin, DType::I64)};
  };
  Element zero = row.integer(0);
  Element steps = code.size(row.count, DType::I64) *
                  static_cast<double>(kPatience * llvm::Log2_64_Ceil(row.count.highest()));
  auto goesOn = [](const Elements &now) { return (now[0] > 0) & (now[1] > 0); };
  return code.loopWhile({push(zero, zero, row.integer(row.count)), steps}, goesOn, splitTop)[0] > 0;
}

static void rank(Kernel &kernel, Ranking row) {
  bool isShort = row.count.highest() <= kMaxHeapSort;
  row.fill();
  if (isShort || row.count != row.size)
    selectBest(kernel, row);
  if (isShort)
    return row.sortHeap();
  kernel.code.branch(quicksort(kernel.code, row), [&] {
    row.makeHeap();
    row.sortHeap();
  });
}

void schedule(Kernel &kernel, TopKOp op) {
  Code &code = kernel.code;
  Dim rows = product(shapeOf(op.getInput()).drop_back());
  kernel.expect(kernel.cyclesFor(op.getInput(), sizeOf(op.getInput()) * kernel.lanes), rows);
  kernel.parallel(rows, [&](const Index &row) {
    code.branch(code.holds(op.getCount() > 0),
                [&] { rank(kernel, Ranking(code, kernel.emitter, op, row)); });
  });
}

} // namespace ingot::cpu
