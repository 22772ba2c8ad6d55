// Scatters, and with them segment sums and the gradients of gathers.
//
// Only updates of the same element must keep their order. A stable sort by index puts those side by
// side, in a *segment*, and then one work-item for each column applies them, with no atomics. A
// segment may be as long as all the updates, so the sorted list is cut into chunks, and a stage in
// between combines what each chunk has of a segment that began before it.

#include "kernels/opencl/Sort.h"

#include <cmath>

using namespace mlir;

namespace ingot::opencl {

/// Up to this many updates in a row take less time than the launch of a sort.
constexpr int64_t kMaxUnsortedPicks = 64;
constexpr int64_t kMinChunk = 256;
/// An index that takes more instructions than this is stored, as the sort asks for it many times.
constexpr int64_t kMaxRepeatedInstructions = 4;

namespace {
class Scatter {
public:
  Scatter(Kernel &kernel, ScatterOp op)
      : kernel(kernel), op(op), target(op.getInput(), static_cast<int64_t>(op.getAxis())),
        picks(sizeOf(op.getIndices())), lines(target.outer * target.inner),
        rowType(Bounds{0, target.size}.fit32Bits() ? DType::I32 : DType::I64),
        sorting{1, picks, picks, rowType} {}
  void schedule();

private:
  /// The elements of the target that differ only in their row.
  struct Line {
    Index block, column;
  };
  using Visit = function_ref<void(Stage &, const Line &, const Index &)>;

  /// -1 for an index that is out of range.
  Element rowOf(Stage &stage, const Index &pick);
  Element updateOf(Stage &stage, const Line &line, const Index &pick);
  Index placeOf(Stage &stage, const Line &line, Element row) const;
  Element combined(Element total, Element update) {
    return op.getCombiner() ? apply(*op.getCombiner(), total, update) : update;
  }
  /// A stage with a work-item for each of `count` steps along every line.
  void forEachStep(const Work &work, const Dim &count, Visit visit);

  void applyInOrder();
  void sort();
  /// Whether the sorted list has that `position`, with an update of `row`.
  Element hasRow(Stage &stage, Element position, Element row);
  Element sortedUpdate(Stage &stage, const Line &line, Element position);
  /// Adds to `total` the updates of `row` from `first` on, but none at `end` or after.
  Element walk(Stage &stage, const Line &line, Element row, Element total, Element first,
               Element end);
  void replaceSorted();
  void combineSorted();
  Element integer(Stage &stage, const Index &index) const {
    return convert(stage.code.integers(index), sorting.positionType());
  }

  Kernel &kernel;
  ScatterOp op;
  AroundAxis target;
  Dim picks, lines;
  DType rowType;
  Sort sorting;
  Temporary sortedRows{}, sortedPicks{};
};
} // namespace

Element Scatter::rowOf(Stage &stage, const Index &pick) {
  Element index = convert(stage.emitter.at(op.getIndices(), pick), DType::I64);
  Element isInside = (index > -1) & (index < stage.code.size(target.size, DType::I64));
  return convert(select(isInside, index, index.number(-1)), rowType);
}

Element Scatter::updateOf(Stage &stage, const Line &line, const Index &pick) {
  return stage.emitter.at(op.getUpdates(),
                          (line.block * picks + pick) * target.inner + line.column);
}

Index Scatter::placeOf(Stage &stage, const Line &line, Element row) const {
  return (line.block * target.size + stage.code.clampedIndex(row, target.size)) * target.inner +
         line.column;
}

void Scatter::forEachStep(const Work &work, const Dim &count, Visit visit) {
  kernel.addStage(work, [&](Stage &stage) {
    stage.forEachItem(lines * count, [&](const Index &item) {
      auto [rest, column] = stage.code.divideWithRest(item, target.inner);
      auto [block, step] = stage.code.divideWithRest(rest, count);
      visit(stage, {block, column}, step);
    });
  });
}

void Scatter::applyInOrder() {
  Work work{kernel.operations + lines * picks, picks};
  forEachStep(work, 1, [&](Stage &stage, const Line &line, const Index &) {
    Code &code = stage.code;
    const Memory &output = stage.emitter.output(0);
    code.loop(0, picks, [&](const Index &pick) {
      Element row = rowOf(stage, pick);
      code.branch(row > -1, [&] {
        Index place = placeOf(stage, line, row);
        Element update = updateOf(stage, line, pick);
        code.store(output, place, combined(code.load(output, place), update));
      });
    });
  });
}

void Scatter::sort() {
  std::optional<Temporary> stored;
  if (int64_t cost = instructionsFor(op.getIndices()); cost > kMaxRepeatedInstructions) {
    stored = kernel.reserve(rowType, picks);
    kernel.addStage({picks * cost}, [&](Stage &stage) {
      stage.forEachItem(picks,
                        [&](const Index &pick) { stage.store(*stored, pick, rowOf(stage, pick)); });
    });
  }
  sortedRows = kernel.reserve(rowType, picks);
  sortedPicks = kernel.reserve(sorting.positionType(), picks);
  sorting.addStages(
      kernel,
      [&](Stage &stage, const Index &, const Index &pick) {
        return stored ? stage.load(*stored, pick) : rowOf(stage, pick);
      },
      [&](Stage &stage, const Index &, const Index &rank, Element row, Element pick) {
        stage.store(sortedRows, rank, row);
        stage.store(sortedPicks, rank, pick);
      });
}

Element Scatter::hasRow(Stage &stage, Element position, Element row) {
  Element other = stage.load(sortedRows, stage.code.clampedIndex(position, picks));
  return (position > -1) & (position < integer(stage, picks)) & compare(Comparison::Eq, other, row);
}

Element Scatter::sortedUpdate(Stage &stage, const Line &line, Element position) {
  Element pick = stage.load(sortedPicks, stage.code.clampedIndex(position, picks));
  return updateOf(stage, line, stage.code.clampedIndex(pick, picks));
}

Element Scatter::walk(Stage &stage, const Line &line, Element row, Element total, Element first,
                      Element end) {
  return stage.code.loopWhile(
      {total, first}, [&](Elements now) { return (now[1] < end) & hasRow(stage, now[1], row); },
      [&](Elements now) {
        return Elements{combined(now[0], sortedUpdate(stage, line, now[1])), now[1] + 1};
      })[0];
}

/// The last update of each segment is the one that stays.
void Scatter::replaceSorted() {
  forEachStep({kernel.operations}, picks, [&](Stage &stage, const Line &line, const Index &step) {
    Element row = stage.load(sortedRows, step), position = integer(stage, step);
    stage.code.branch((row > -1) & apply(Unary::Not, hasRow(stage, position + 1, row)), [&] {
      Index place = placeOf(stage, line, row);
      stage.code.store(stage.emitter.output(0), place, sortedUpdate(stage, line, position));
    });
  });
}

/// Whether updates may be combined with each other first. A product of floats could overflow.
static bool isAssociative(Binary combiner, DType dtype) {
  return llvm::is_contained({Binary::Max, Binary::Min, Binary::And, Binary::Or}, combiner) ||
         (combiner == Binary::Add && !isNarrowFloat(dtype)) ||
         (combiner == Binary::Mul && !isFloat(dtype));
}

void Scatter::combineSorted() {
  // A segment's chain is the rest of its first chunk, and then a term for each of the others.
  int64_t most = picks.highest(), chunk = most;
  if (isAssociative(*op.getCombiner(), dtypeOf(op)))
    chunk = std::max(kMinChunk, static_cast<int64_t>(std::sqrt(most)));
  Dim chunks = ceilDiv(picks, chunk), operations = kernel.operations + lines * picks;
  auto placeOfHead = [&](const Line &line, const Index &number) {
    return (line.block * chunks + number) * target.inner + line.column;
  };

  std::optional<Temporary> heads;
  if (chunk < most) {
    heads = kernel.reserve(dtypeOf(op), lines * chunks);
    forEachStep(
        {operations, chunk}, chunks, [&](Stage &stage, const Line &line, const Index &number) {
          Element first = integer(stage, number * chunk);
          Element row = stage.load(sortedRows, stage.code.clampedIndex(first, picks));
          stage.code.branch((row > -1) & hasRow(stage, first - 1, row), [&] {
            Element total = walk(stage, line, row, sortedUpdate(stage, line, first), first + 1,
                                 integer(stage, stage.code.min((number + 1) * chunk, picks)));
            stage.store(*heads, placeOfHead(line, number), total);
          });
        });
  }

  Work work{operations, minimum(picks, chunk) + chunks - 1};
  forEachStep(work, picks, [&](Stage &stage, const Line &line, const Index &step) {
    Code &code = stage.code;
    Element row = stage.load(sortedRows, step), first = integer(stage, step);
    code.branch((row > -1) & apply(Unary::Not, hasRow(stage, first - 1, row)), [&] {
      Index place = placeOf(stage, line, row), next = code.divide(step, chunk) + 1;
      Element total = walk(stage, line, row, code.load(stage.emitter.output(0), place), first,
                           integer(stage, code.min(next * chunk, picks)));
      auto continues = [&](Elements now) {
        return hasRow(stage, now[1] * static_cast<double>(chunk), row);
      };
      if (heads)
        total = code.loopWhile({total, integer(stage, next)}, continues, [&](Elements now) {
          Element head = stage.load(*heads, placeOfHead(line, code.clampedIndex(now[1], chunks)));
          return Elements{combined(now[0], head), now[1] + 1};
        })[0];
      code.store(stage.emitter.output(0), place, total);
    });
  });
}

void Scatter::schedule() {
  if (always(picks <= (always(lines >= kBusyItems) ? kMaxChain : kMaxUnsortedPicks)))
    return applyInOrder();
  sort();
  op.getCombiner() ? combineSorted() : replaceSorted();
}

void schedule(Kernel &kernel, ScatterOp op) { Scatter(kernel, op).schedule(); }

} // namespace ingot::opencl
