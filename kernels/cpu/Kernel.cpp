#include "kernels/cpu/Kernel.h"

#include "dialect/CacheLine.h"
#include "kernels/Signature.h"
#include "kernels/cpu/Tile.h"

using namespace mlir;

namespace ingot::cpu {

/// Below this, waking a second core and moving the data to it costs more than it saves.
constexpr double kMinParallelCycles = 24e3;
/// Claiming a task takes a small part of this.
constexpr double kTaskCycles = 5e3;
constexpr int64_t kMaxTasks = 128;
/// OpenCL C has no longer vectors.
constexpr int64_t kMaxOpenClLanes = 16;

static int64_t fewestLanes(const Target &target, Block &graph) {
  int64_t lanes = lanesOf(target, DType::F32);
  for (Value value : valuesIn(graph))
    if (isFloat(dtypeOf(value)) ||
        llvm::isa_and_present<MatMulOp, PackedMatMulOp>(value.getDefiningOp()))
      lanes = std::min(lanes, lanesOf(target, dtypeOf(value)));
  return lanes;
}

static Dim workOf(Block &graph) {
  Dim most = sizeOf(graph.getTerminator()->getOperand(0));
  for (auto anchor : graph.getOps<AnchorOp>())
    if (Dim terms = anchor.countTerms(); terms.highest() > most.highest() || updatesInPlace(anchor))
      most = terms;
  return most;
}

Kernel::Kernel(const Target &target, Block &graph, Block &body)
    : target(target),
      code(body, {.hasFma = target.hasFma, .hasNarrowIndex = target.addressBits() == 32},
           valuesIn(graph)),
      emitter(code, graph, body.getArguments().drop_back(2)), lanes(fewestLanes(target, graph)),
      firstTask(body.getArguments().end()[-2]), endTask(body.getArguments().back()),
      work(workOf(graph)) {}

void Kernel::expect(double cycles, const Dim &pieces, double fixedCycles) {
  if (band || cycles + fixedCycles < kMinParallelCycles || !target.hasThreads())
    return;
  double most = std::min<double>((cycles + fixedCycles) / kTaskCycles, kMaxTasks);
  taskCount = std::clamp<int64_t>(pieces.highest(), 1, static_cast<int64_t>(most));
  double share = std::max(kMinParallelCycles - fixedCycles, 0.0) / cycles;
  isWorthSharing = work >= static_cast<int64_t>(static_cast<double>(work.highest()) * share);
}

void Kernel::finish(func::FuncOp function) {
  code.finish();
  function->setAttr(kTasksAttr, code.getI64IntegerAttr(taskCount));
  if (code.target().hasNarrowIndex)
    function->setAttr(kIndexTypeAttr,
                      TypeAttr::get(registerType(code.getContext(), code.indexType())));
  if (taskCount > 1 && !always(isWorthSharing))
    function->setAttr(kIsWorthSharingAttr, toSizeAttr(code.getContext(), isWorthSharing.slack()));
}

Index Kernel::shareOf(Value task, const Dim &count) {
  return code.divide(code.index(task, {0, taskCount}) * count, taskCount);
}

void Kernel::parallel(const Dim &count, function_ref<void(const Index &)> body) {
  if (band) {
    Dim perLine = count / band->allLines;
    return code.loop(band->first, band->end, [&](const Index &line) {
      Index first = code.assume(line, {0, band->allLines - 1}) * perLine;
      code.loop(0, perLine, [&](const Index &unit) { body(first + unit); });
    });
  }
  if (taskCount == 1)
    return code.loop(0, count, body);
  Index begin = shareOf(firstTask, count), end = shareOf(endTask, count);
  code.loop(begin, end, body);
}

void Kernel::onLines(const Band &lines, function_ref<void()> schedule) {
  band = lines;
  schedule();
  band.reset();
}

void Kernel::forEachVectorIn(const Index &first, Dims loops, int64_t step, VectorBody body) {
  if (loops.size() == 1)
    return code.forEachPiece(loops.front(), step, [&](const Index &start, int64_t used) {
      body(first + start + Index::lanes(used));
    });
  code.loop(0, loops.back(), [&](const Index &counter) {
    forEachVectorIn(first + counter * product(loops.drop_back()), loops.drop_back(), step, body);
  });
}

void Kernel::forEachVectorInBlocks(const Dim &runs, const Dim &length, int64_t step,
                                   VectorBody body) {
  // Finding a block takes a division, which is lost in this many vectors.
  constexpr int64_t kBlockVectors = 128;
  Dim blocks = ceilDiv(length, kBlockVectors * step), whole = length / step;
  parallel(runs * blocks, [&](const Index &counter) {
    auto [run, block] = code.divideWithRest(counter, blocks);
    auto visit = [&](const Index &start, int64_t used) {
      body(run * length + start + Index::lanes(used));
    };
    code.loop(block * kBlockVectors, code.min((block + 1) * kBlockVectors, whole),
              [&](const Index &number) { visit(number * step, step); });
    if (whole * step != length)
      code.branch(code.isWithin(Index(blocks - 1) - block, 1),
                  [&] { code.forEachShortPiece(length, step, visit); });
  });
}

void Kernel::forEachVector(ValueRange values, const Dim &size, const Dim &run, VectorBody body) {
  if (size == 0)
    return;
  Shape loops = strides.loops(values, 1, run);
  // Gathering whole vectors costs less than a long computation on a lane or two, unless their
  // indices have to be gathered too.
  auto lookups = llvm::range_size(values.front().getParentBlock()->getOps<GatherOp>());
  if (always(loops.front() * 4 < lanes) &&
      instructionsFor(values) >= kLongChain * static_cast<int64_t>(1 + lookups))
    loops = {run};
  llvm::append_range(loops, strides.loops(values, run, size));
  // Inner loops are nested, which spares divisions, as far as enough is left for the tasks to
  // share. A run-time size may be all that there is.
  constexpr int64_t kUnitsPerTask = 4;
  int64_t most = std::max(size.highest() / (taskCount * kUnitsPerTask), lanes);
  auto isTooLong = [&](const Dim &unit) {
    return taskCount > 1 && (!unit.isFixed() || unit.value() > most);
  };
  while (loops.size() > 1 && isTooLong(product(loops)))
    loops.pop_back();

  int64_t step = lanesFor(values);
  Dim unit = product(loops);
  if (isTooLong(unit) && !size.isFixed())
    return forEachVectorInBlocks(size / unit, unit, step, body);
  int64_t block = llvm::divideCeilSigned(most, step) * step;
  Dim blocks = isTooLong(unit) ? ceilDiv(unit, block) : 1;
  parallel(size / unit * blocks, [&](const Index &counter) {
    auto [outer, number] = code.divideWithRest(counter, blocks);
    if (blocks == 1)
      return forEachVectorIn(outer * unit, loops, step, body);
    code.withPiece(number, unit, block, [&](const Index &start, int64_t count) {
      forEachVectorIn(outer * unit + start, {count}, step, body);
    });
  });
}

int64_t Kernel::lanesFor(ValueRange values) const {
  constexpr int64_t kCrowded = 100;
  int64_t instructions = instructionsFor(values);
  return instructions < kLongChain || instructions > kCrowded ? lanes : lanesForLongChain();
}

int64_t Kernel::lanesForLongChain() const {
  // A polynomial is one long chain of dependent steps, and a core does not look far enough ahead to
  // overlap many of those. A vector of several registers interleaves them.
  if (target.isMicrocontroller())
    return lanes;
  return target.usesOpenCl() ? std::min(2 * lanes, kMaxOpenClLanes) : 2 * lanes;
}

double Kernel::cyclesFor(ValueRange values, const Dim &size) const {
  // A vector's trip to and from the second-level cache, and two instructions a cycle.
  constexpr double kMemoryCycles = 3;
  return static_cast<double>(size.highest()) / static_cast<double>(lanes) *
         (kMemoryCycles + static_cast<double>(instructionsFor(values)) / 2);
}

SmallVector<Memory> Kernel::farMemory(const Dim &size) const {
  SmallVector<Memory> all = emitter.alignedMemory(size);
  int64_t bytes = 0;
  for (const Memory &memory : all)
    bytes += size.highest() * bytesOf(memory.dtype);
  if (band || target.isMicrocontroller() || target.usesOpenCl() || bytes <= target.level2Bytes / 2)
    all.clear();
  return all;
}

void Kernel::prefetch(ArrayRef<Memory> all, const Index &start, int64_t count) {
  for (const Memory &memory : all)
    for (int64_t offset = 0; offset < count; offset += kCacheLine / bytesOf(memory.dtype))
      code.prefetch(memory, start + offset);
}

SmallVector<Index> Kernel::vectors(const Index &start, int64_t count, int64_t lanes) {
  SmallVector<Index> positions;
  for (int64_t first = 0; first < count; first += lanes)
    positions.push_back(start + first + Index::lanes(std::min(lanes, count - first)));
  return positions;
}

} // namespace ingot::cpu
