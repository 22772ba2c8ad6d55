#include "kernels/cpu/Microkernel.h"

#include "dialect/Widening.h"
#include "kernels/cpu/Tile.h"

using namespace mlir;

namespace ingot::cpu {

/// The multiply-adds of a run that is unrolled whole.
constexpr int64_t kMaxUnrolled = 72;

Microkernel::Microkernel(Kernel &kernel, Operation *product, const Dim &columns, const Dim &pitch)
    : kernel(kernel), code(kernel.code), lhs(product->getOperand(0)), rhs(product->getOperand(1)),
      dot(dotOf(kernel.target, product)), lanes(dot && dot->hasScalarSums ? 1 : kernel.lanes),
      unit(depthsInLane(product)),
      zero(code.constant(identityOf(Binary::Add, dtypeOf(product->getResult(0))))),
      depth(shapeOf(lhs).back() / unit), pitch(pitch), leftPitch(depth),
      loops(kernel.strides.loops(lhs, unit, depth * unit)), run(loops.front()) {
  Dim step = pitch * unit;
  // Weights that are decoded in blocks get a loop for a block, which loads its scales once.
  if (decodes(rhs.getDefiningOp())) {
    Shape blocks = kernel.strides.loops(rhs, step, run * step);
    llvm::append_range(blocks, Dims(loops).drop_front());
    loops = std::move(blocks);
    run = loops.front();
  }
  if (!areFixed({columns, pitch, run}))
    return;
  width = Index::lanes(columns.value()).width();
  if (pitch.value() <= width && kernel.strides.loops(rhs, 1, depth * step).size() == 1 &&
      StrideAnalysis::loadsWholeVectors({lhs, rhs}, 1))
    chooseGroup((depth / run).highest(), run.value());
}

void Microkernel::readFromScratch(Side side, const Memory &scratch, int64_t rowPitch) {
  staged[side] = scratch;
  (side == kLeft ? leftPitch : pitch) = rowPitch;
  loops = {run = depth};
  group = 1;
}

void Microkernel::chooseGroup(int64_t runs, int64_t length) {
  // A partial group takes a second step's worth of masking, and each doubling a shuffle at the end.
  auto steps = [&](int64_t size) {
    constexpr int64_t kShuffleSteps = 3;
    return runs * (length / size + (length % size == 0 ? 0 : 2)) +
           kShuffleSteps * llvm::Log2_64(size);
  };
  for (int64_t size = 2; size * width <= lanes; size *= 2)
    group = steps(size) < steps(group) ? size : group;
  // Slices of one long run must hold whole groups.
  constexpr int64_t kLongRun = 4096;
  while (loops.size() == 1 && length > kLongRun && length % group != 0)
    group /= 2;
}

int64_t Microkernel::registersOf(const Tile &tile) const {
  return tile.rows * llvm::divideCeilSigned(tile.columns, lanes);
}

/// Rearranges groups of `unit` lanes. Backends see best what that is if a group is one integer.
static Element shuffleUnits(Element x, int64_t unit, Ints order) {
  for (DType word : {DType::I16, DType::I32, DType::I64}) {
    if (unit > 1 && bytesOf(word) == unit * bytesOf(x.dtype())) {
      Element words = reinterpret(x, word);
      words = words.width() == 1 ? words.spread(std::ssize(order)) : words.shuffle(words, order);
      return reinterpret(words, x.dtype());
    }
  }
  IntVector lanes;
  for (int64_t number : order)
    llvm::append_range(lanes, llvm::seq(number * unit, (number + 1) * unit));
  return x.shuffle(x, lanes);
}

/// `count` contiguous elements.
Element Microkernel::load(Side side, const Index &start, int64_t count) {
  Index numbers = Index::lanes(count * unit);
  if (staged[side])
    return code.load(*staged[side], start + numbers);
  Element loaded = kernel.emitter.at(side == kLeft ? lhs : rhs, start * unit + numbers);
  return unit == 1 ? loaded : loaded.spread(numbers.width());
}

/// `count` contiguous elements and then zeros, rearranged.
Element Microkernel::loadGroup(Side side, const Index &start, int64_t count, Ints order) {
  Element loaded = load(side, start, count);
  int64_t needed = Index::lanes(*llvm::max_element(order) + 1).width();
  return shuffleUnits(padLanes(loaded, count * unit, needed * unit, loaded.number(0)), unit, order);
}

Element Microkernel::addProducts(Element sums, Element left, Element right) const {
  if (!dot)
    return multiplyAdd(left, right, sums);
  if (unit > 1 && left.width() < right.width())
    left = shuffleUnits(left, unit, IntVector(sums.width(), 0));
  return dot->add(sums, left, right);
}

void Microkernel::step(const Tile &tile, const Index &k, int64_t count,
                       MutableArrayRef<Element> sums) {
  IntVector fromLeft, fromRight;
  for (int64_t lane : llvm::seq(group == 1 ? 0 : group * width)) {
    fromLeft.push_back(lane % group);
    fromRight.push_back(lane % group * pitch.value() + std::min(lane / group, pitch.value() - 1));
  }
  Elements right;
  for (const Index &column : Kernel::vectors(0, tile.columns, lanes)) {
    Index start = tile.right + k * pitch;
    // A panel of integers is padded to whole vectors, and those need no mask.
    int64_t used =
        dot ? std::min(column.width(), (pitch - column.constant()).value()) : column.lanes();
    right.push_back(group == 1 ? load(kRight, start + column.constant(), used)
                               : loadGroup(kRight, start, count * pitch.value(), fromRight));
  }
  if (tile.prefetch)
    tile.prefetch(k);
  Element *sum = sums.begin();
  for (int64_t row : llvm::seq(tile.rows)) {
    Index start = tile.left + row * leftPitch + k;
    Element left = group == 1 ? load(kLeft, start, 1) : loadGroup(kLeft, start, count, fromLeft);
    for (Element vector : right) {
      *sum = addProducts(*sum, left, vector);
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

Elements Microkernel::joinScalars(const Tile &tile, ArrayRef<Element> scalars) const {
  Elements vectors;
  while (!scalars.empty()) {
    for (const Index &column : kernel.vectors(0, tile.columns)) {
      Element vector = scalars.consume_front().spread(column.width());
      for (int64_t lane : llvm::seq<int64_t>(1, column.lanes()))
        vector = padLanes(vector, lane, column.width(), scalars.consume_front());
      vectors.push_back(vector);
    }
  }
  return vectors;
}

Elements Microkernel::sum(const Tile &tile) {
  SmallVector<Index> vectors = Kernel::vectors(0, tile.columns, lanes);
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
  return lanes == kernel.lanes ? sums : joinScalars(tile, sums);
}

} // namespace ingot::cpu
