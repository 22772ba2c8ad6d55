#include "kernels/cpu/Microkernel.h"

#include "kernels/cpu/Tile.h"

using namespace mlir;

namespace ingot::cpu {

/// The multiply-adds of a run that is unrolled whole.
constexpr int64_t kMaxUnrolled = 72;

Microkernel::Microkernel(Kernel &kernel, Value lhs, Value rhs, const Dim &columns, const Dim &pitch)
    : kernel(kernel), code(kernel.code), lhs(lhs), rhs(rhs),
      zero(code.constant(identityOf(Binary::Add, dtypeOf(lhs)))), depth(shapeOf(lhs).back()),
      pitch(pitch), loops(kernel.strides.loops(lhs, 1, depth)), run(loops.front()) {
  if (!areFixed({columns, pitch, run}))
    return;
  width = Index::lanes(columns.value()).width();
  if (pitch.value() <= width && kernel.strides.loops(rhs, 1, depth * pitch).size() == 1 &&
      StrideAnalysis::loadsWholeVectors({lhs, rhs}, 1))
    chooseGroup((depth / run).highest(), run.value());
}

void Microkernel::chooseGroup(int64_t runs, int64_t length) {
  // A partial group takes a second step's worth of masking, and each doubling a shuffle at the end.
  auto steps = [&](int64_t size) {
    constexpr int64_t kShuffleSteps = 3;
    return runs * (length / size + (length % size == 0 ? 0 : 2)) +
           kShuffleSteps * llvm::Log2_64(size);
  };
  for (int64_t size = 2; size * width <= kernel.lanes; size *= 2)
    group = steps(size) < steps(group) ? size : group;
  // Slices of one long run must hold whole groups.
  constexpr int64_t kLongRun = 4096;
  while (loops.size() == 1 && length > kLongRun && length % group != 0)
    group /= 2;
}

int64_t Microkernel::registersOf(const Tile &tile) const {
  return tile.rows * llvm::divideCeilSigned(tile.columns, kernel.lanes);
}

/// `count` contiguous elements and then zeros, rearranged.
Element Microkernel::loadGroup(Value operand, const Index &start, int64_t count, Ints lanes) {
  Element loaded = kernel.emitter.at(operand, start + Index::lanes(count));
  loaded = padLanes(loaded, count, Index::lanes(*llvm::max_element(lanes) + 1).width(), zero);
  return loaded.shuffle(loaded, lanes);
}

void Microkernel::step(const Tile &tile, const Index &k, int64_t count,
                       MutableArrayRef<Element> sums) {
  IntVector fromLeft, fromRight;
  for (int64_t lane : llvm::seq(group == 1 ? 0 : group * width)) {
    fromLeft.push_back(lane % group);
    fromRight.push_back(lane % group * pitch.value() + std::min(lane / group, pitch.value() - 1));
  }
  Elements right;
  for (const Index &column : kernel.vectors(0, tile.columns)) {
    Index start = tile.right + k * pitch;
    right.push_back(group == 1 ? kernel.emitter.at(rhs, start + column)
                               : loadGroup(rhs, start, count * pitch.value(), fromRight));
  }
  tile.prefetch(k);
  Element *sum = sums.begin();
  for (int64_t row : llvm::seq(tile.rows)) {
    Index start = tile.left + row * depth + k;
    Element left =
        group == 1 ? kernel.emitter.at(lhs, start) : loadGroup(lhs, start, count, fromLeft);
    for (Element vector : right) {
      *sum = multiplyAdd(left, vector, *sum);
      ++sum;
    }
  }
}

Elements Microkernel::sumRun(const Tile &tile, const Index &first, Elements sums) {
  Dim groups = run / group;
  int64_t registers = registersOf(tile), chains = std::ssize(sums) / registers;
  bool isCut = loops.size() == 1 && parts() != 1;
  Index begin = isCut ? tile.firstPart : 0, end = isCut ? tile.endPart : Index(groups);
  auto take = [&](const Index &number, int64_t chain, Elements &now) {
    step(tile, first + code.assume(number, {0, groups - 1}) * group, group,
         MutableArrayRef(now).slice(chain % chains * registers, registers));
  };

  bool isShort = (end - begin).isConstant() && groups.isFixed() &&
                 groups.value() * registers <= kMaxUnrolled && !kernel.target.isMicrocontroller();
  int64_t unroll = isShort ? std::max<int64_t>(groups.value(), 1) : chains;
  Index rounds = code.divide(end - begin, unroll);
  sums = code.loop(0, rounds, sums, [&](const Index &round, Elements now) {
    for (int64_t copy : llvm::seq(unroll))
      take(begin + round * unroll + copy, copy, now);
    return now;
  });
  sums = code.loop(begin + rounds * unroll, end, sums, [&](const Index &number, Elements now) {
    take(number, 0, now);
    return now;
  });
  if (Dim rest = run % group; rest != 0)
    step(tile, first + groups * group, rest.value(), MutableArrayRef(sums).take_back(registers));
  return sums;
}

Elements Microkernel::sumLevel(const Tile &tile, size_t level, const Index &k, Elements sums) {
  if (level == 0)
    return sumRun(tile, k * run, std::move(sums));
  bool isCut = level + 1 == loops.size();
  return code.loop(isCut ? tile.firstPart : 0, isCut ? tile.endPart : Index(loops[level]), sums,
                   [&](const Index &counter, Elements now) {
                     return sumLevel(tile, level - 1, k * loops[level] + counter, std::move(now));
                   });
}

/// Adds up the depths of each column.
Element Microkernel::addGroup(Element sums) const {
  IntVector byDepth;
  for (int64_t lane : llvm::seq(group * width))
    byDepth.push_back(lane % width * group + lane / width);
  sums = sums.shuffle(sums, byDepth);
  for (int64_t half = sums.width() / 2; half >= width; half /= 2) {
    Element front = sums.firstLanes(half);
    sums = front + lanesFrom(sums, half).firstLanes(half);
  }
  return sums;
}

Elements Microkernel::sum(const Tile &tile) {
  SmallVector<Index> vectors = kernel.vectors(0, tile.columns);
  int64_t registers = registersOf(tile);
  // A small tile sums alternate steps apart, or each multiply-add would wait for the last.
  int64_t chains = std::min(llvm::divideCeilSigned(kBusyAccumulators, registers),
                            llvm::divideCeilSigned(run.highest(), group));
  if (kernel.target.isMicrocontroller())
    chains = 1;
  Elements sums;
  for (int64_t index : llvm::seq(chains * registers))
    sums.push_back(zero.spread(group * vectors[index % vectors.size()].width()));

  sums = sumLevel(tile, loops.size() - 1, 0, sums);
  for (int64_t index : llvm::reverse(llvm::seq(registers, chains * registers)))
    sums[index - registers] = sums[index - registers] + sums[index];
  sums.truncate(registers);
  if (group > 1)
    for (Element &total : sums)
      total = addGroup(total);
  return sums;
}

} // namespace ingot::cpu
