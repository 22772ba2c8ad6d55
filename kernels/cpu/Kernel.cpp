#include "kernels/cpu/Kernel.h"

#include "dialect/Tile.h"

using namespace mlir;

namespace ingot::cpu {

/// Below this, waking a second core and moving the data to it costs more than it saves.
constexpr double kMinParallelCycles = 30e3;
/// Claiming a task takes about a hundredth of this.
constexpr double kTaskCycles = 10e3;
constexpr int64_t kMaxTasks = 128;

static SmallVector<Value> valuesIn(Block &graph) {
  SmallVector<Value> values(graph.getArguments());
  for (Operation &op : graph)
    llvm::append_range(values, op.getResults());
  return values;
}

static int64_t largestTensorIn(Block &graph) {
  return *llvm::max_element(llvm::map_to_vector(valuesIn(graph), sizeOf));
}

static int64_t lanesFor(const Cpu &cpu, Block &graph) {
  int64_t lanes = lanesOf(cpu, DType::F32);
  for (Value value : valuesIn(graph))
    if (isFloat(dtypeOf(value)) ||
        llvm::isa_and_present<MatMulOp, PackedMatMulOp>(value.getDefiningOp()))
      lanes = std::min(lanes, lanesOf(cpu, dtypeOf(value)));
  return lanes;
}

Kernel::Kernel(const Cpu &cpu, Block &graph, Block &body)
    : cpu(cpu),
      // Mask registers came with vectors of 512 bits.
      code(body, {.hasFma = cpu.hasFma, .hasMaskedStores = cpu.vectorBytes >= 64},
           largestTensorIn(graph)),
      emitter(code, graph, body.getArguments().drop_back(2)), lanes(lanesFor(cpu, graph)),
      firstTask(body.getArguments().end()[-2]), endTask(body.getArguments().back()) {}

void Kernel::expect(double cycles, int64_t pieces) {
  if (cycles >= kMinParallelCycles)
    taskCount = std::min({static_cast<int64_t>(cycles / kTaskCycles), pieces, kMaxTasks});
}

void Kernel::parallel(int64_t count, function_ref<void(const Index &)> body) {
  if (taskCount == 1)
    return code.loop(0, count, body);
  auto share = [&](Value task, Bounds bounds) {
    return code.divide(code.index(task, bounds) * count, taskCount);
  };
  Index begin = share(firstTask, {0, taskCount}), end = share(endTask, {0, taskCount});
  code.loop(begin, end, body);
}

void Kernel::forEachVector(ValueRange values, int64_t size, int64_t run,
                           function_ref<void(const Index &)> body) {
  run = strides.loops(values, 1, run).front();
  // A long run is cut into blocks, so that tasks can share it.
  constexpr int64_t kBlockVectors = 256;
  int64_t block = taskCount > 1 ? std::min(run, kBlockVectors * lanes) : run;
  int64_t blocks = llvm::divideCeilSigned(run, block);
  parallel(size / run * blocks, [&](const Index &unit) {
    auto [row, number] = code.divideWithRest(unit, blocks);
    code.withPiece(number, run, block, [&](const Index &first, int64_t count) {
      code.forEachPiece(count, lanes, [&](const Index &start, int64_t used) {
        body(row * run + first + start + Index::lanes(used));
      });
    });
  });
}

double Kernel::cyclesFor(ValueRange values, int64_t size) const {
  // A vector's trip to and from the second-level cache, and two instructions a cycle.
  constexpr double kMemoryCycles = 3;
  return static_cast<double>(size) / static_cast<double>(lanes) *
         (kMemoryCycles + static_cast<double>(instructionsFor(values)) / 2);
}

SmallVector<Index> Kernel::vectors(const Index &start, int64_t count) const {
  SmallVector<Index> positions;
  for (int64_t first = 0; first < count; first += lanes)
    positions.push_back(start + first + Index::lanes(std::min(lanes, count - first)));
  return positions;
}

} // namespace ingot::cpu
