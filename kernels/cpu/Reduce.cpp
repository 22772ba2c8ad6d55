// Reductions. Where the innermost axis is combined, a vector runs along it and the kernel works a
// row at a time, in as many passes as it has reductions: that is softmax and layer norm. Otherwise
// the lanes hold neighbouring results.

#include "kernels/Reduction.h"
#include "kernels/cpu/Kernel.h"

using namespace mlir;

namespace ingot::cpu {

/// Independent additions in flight; they take half as long as multiply-adds.
constexpr int64_t kChains = 4;

static int64_t chainsFor(ReduceOp op) {
  return instructionsFor(op.getInput()) >= kLongChain ? 1 : kChains;
}

/// The reduced axes, split further wherever the producers' loads need it.
static Axes loopsOver(Kernel &kernel, ReduceOp op, const Axes &reduced) {
  Axes loops;
  for (const Axis &axis : reduced) {
    Dim stride = axis.stride;
    for (const Dim &size : kernel.strides.loops(op.getInput(), stride, stride * axis.size)) {
      loops.push_back({size, stride});
      stride *= size;
    }
  }
  return loops;
}

static Element identityFor(Kernel &kernel, ReduceOp op) {
  return kernel.code.constant(identityOf(op.getCombiner(), dtypeOf(op.getInput())));
}

/// Whether a later pass wants the reduction's input again, and is better off loading it.
static bool isWorthKeeping(Kernel &kernel, ReduceOp op) {
  Value input = withoutReshapes(op.getInput());
  return rowLengthOf(op) && !(input.hasOneUse() && op.getInput().hasOneUse()) &&
         !kernel.emitter.memoryOf(input) && instructionsFor(input) > 1 &&
         always(*rowLengthOf(op) * bytesOf(dtypeOf(input)) <=
                std::min(kernel.target.level1Bytes / 2, kernel.target.scratchBytes()));
}

/// The one result at `row`. The input's elements go to `keep` on the way, with their offsets.
static Element reduceRuns(Kernel &kernel, ReduceOp op, const Index &row,
                          function_ref<void(const Index &, Element)> keep) {
  ReductionAxes axes(op);
  Axes loops = loopsOver(kernel, op, axes.reduced);
  Dim run = loops.front().size;
  int64_t used = std::min(run.highest(), kernel.lanesFor(op.getInput()));
  int64_t width = Index::lanes(used).width();
  Index base = kernel.code.offsetAlong(row, axes.kept);
  Element identity = identityFor(kernel, op);
  Fold fold(kernel.code, op.getCombiner(), {identity.spread(width)});

  auto term = [&](const Index &start, int64_t count) -> Elements {
    Index offset = start + Index::lanes(count);
    Element element = kernel.emitter.at(op.getInput(), base + offset);
    keep(offset, element);
    return {padLanes(element, count, width, identity)};
  };
  Elements total = fold.along(ArrayRef(loops).drop_front(), 1, [&](const Index &start) {
    Elements sum = fold.over(run / used, chainsFor(op),
                             [&](const Index &step) { return term(start + step * used, used); });
    SmallVector<Pieces> all = cutIntoPieces(run, used);
    for (const Pieces &rest : llvm::drop_begin(all))
      sum = kernel.code.loop(0, rest.count, sum, [&](const Index &step, const Elements &now) {
        return fold.combine(now, term(start + rest.start + step * rest.size, rest.size));
      });
    return sum;
  });
  return combineLanes(op.getCombiner(), total[0]);
}

/// One pass over the rows from `first` to `end`, at most `height` of them. Later passes find its
/// results on the stack. Meanwhile it asks for the next rows of `far`.
static void reduceRows(Kernel &kernel, ReduceOp op, const Index &first, const Index &end,
                       int64_t height, ArrayRef<Memory> far) {
  Code &code = kernel.code;
  DType dtype = dtypeOf(op.getInput());
  Dim length = ReductionAxes(op).countTerms();
  Memory totals = code.scratch(dtype, height);
  std::optional<Memory> copy;
  if (isWorthKeeping(kernel, op))
    copy = code.scratch(dtype, height * length.highest());
  code.loop(first, end, [&](const Index &row) {
    auto visit = [&](const Index &offset, Element element) {
      kernel.prefetch(far, (row + height) * length + offset.uniformPart(), offset.lanes());
      if (copy)
        code.store(*copy, (row - first) * length + offset, element);
    };
    code.store(totals, row - first, reduceRuns(kernel, op, row, visit));
  });
  kernel.emitter.keepIn(op.getResult(), totals, first);
  if (copy)
    kernel.emitter.keepIn(withoutReshapes(op.getInput()), *copy, first * length);
}

static void emitRows(Kernel &kernel, ArrayRef<ReduceOp> reductions) {
  Code &code = kernel.code;
  ReduceOp any = reductions.front();
  Dim rows = sizeOf(any.getResult()), length = ReductionAxes(any).countTerms(),
      size = sizeOf(any.getInput());
  SmallVector<Value> whole = llvm::filter_to_vector(
      kernel.emitter.results(), [&](Value result) { return sizeOf(result) == size; });

  assert(llvm::all_of(
             kernel.emitter.results(),
             [&](Value result) { return sizeOf(result) == size || sizeOf(result) == rows; }) &&
         "a result of another size would not be stored");

  // Each pass ends in a chain of shuffles that the next must wait for. Taking several rows through
  // a pass together gives the core other work meanwhile.
  constexpr double kShuffleCycles = 12;
  constexpr int64_t kMaxHeight = 16, kBlockElements = 1024;
  int64_t blockElements =
      std::min<int64_t>(kBlockElements, kernel.target.scratchBytes() / sizeof(float));
  int64_t height = std::min(
      {std::max<int64_t>(blockElements / length.highest(), 1), kMaxHeight, rows.highest()});
  Dim blocks = ceilDiv(rows, height);
  double cycles = whole.empty() ? 0 : kernel.cyclesFor(whole, size);
  for (ReduceOp op : reductions)
    cycles += kernel.cyclesFor(op.getInput(), size) +
              kShuffleCycles * static_cast<double>(rows.highest());
  kernel.expect(cycles, blocks);
  // Only the first pass reads and only the last one writes, so memory would rest in between.
  SmallVector<Memory> far;
  if (always(length * sizeof(float) <= kernel.target.level1Bytes))
    far = kernel.farMemory(size);

  kernel.parallel(blocks, [&](const Index &block) {
    Index first = block * height, end = code.min(first + height, rows);
    for (ReduceOp op : reductions)
      reduceRows(kernel, op, first, end, height, op == any ? far : ArrayRef<Memory>());
    code.loop(first, end, [&](const Index &row) {
      if (!whole.empty())
        kernel.forEachVectorIn(
            row * length, kernel.strides.loops(whole, 1, length), kernel.lanesFor(whole),
            [&](const Index &index) { kernel.emitter.storeResults(index, size); });
      kernel.emitter.storeResults(row, rows);
    });
  });
}

static void emitColumns(Kernel &kernel, ReduceOp op) {
  Code &code = kernel.code;
  ReductionAxes axes(op);
  Axes loops = loopsOver(kernel, op, axes.reduced);
  SmallVector<Value> values(kernel.emitter.results());
  values.push_back(op.getInput());
  Dim size = sizeOf(op.getResult());
  Dim run = axes.kept.empty() ? 1 : kernel.strides.loops(values, 1, axes.kept.front().size).front();
  int64_t block = std::min(run.highest(), chainsFor(op) * kernel.lanes);
  Dim blocks = ceilDiv(run, block);

  kernel.expect(kernel.cyclesFor(op.getInput(), sizeOf(op.getInput())), size / run * blocks);
  kernel.parallel(size / run * blocks, [&](const Index &unit) {
    auto [row, number] = code.divideWithRest(unit, blocks);
    code.withPiece(number, run, block, [&](const Index &start, int64_t count) {
      SmallVector<Index> places = kernel.vectors(row * run + start, count), sources;
      Elements identities;
      for (const Index &place : places) {
        sources.push_back(code.offsetAlong(place, axes.kept));
        identities.push_back(identityFor(kernel, op).spread(place.width()));
      }
      int64_t ways = std::max<int64_t>(chainsFor(op) / std::ssize(places), 1);
      Fold fold(code, op.getCombiner(), identities);
      Elements totals = fold.along(loops, ways, [&](const Index &offset) {
        return llvm::map_to_vector<4>(sources, [&](const Index &source) {
          return kernel.emitter.at(op.getInput(), source + offset);
        });
      });
      for (auto [place, total] : llvm::zip_equal(places, totals))
        kernel.emitter.finish(op, place, total);
    });
  });
}

void schedule(Kernel &kernel, ReduceOp) {
  auto reductions = llvm::map_to_vector(kernel.emitter.anchors(),
                                        [](Operation *op) { return cast<ReduceOp>(op); });
  if (ReductionAxes(reductions.front()).combinesRuns())
    emitRows(kernel, reductions);
  else
    emitColumns(kernel, reductions.front());
}

} // namespace ingot::cpu
