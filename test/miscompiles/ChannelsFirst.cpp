// Networks whose channels come first. Each window has a transpose on both sides, which layout
// assignment carries through whatever lies between.

#include "compiler/formulas/Axes.h"
#include "test/miscompiles/Generator.h"

using llvm::ArrayRef;

namespace ingot {

/// Splits the channels in two.
static Tensor inGroups(Dice &dice, Tensor x) {
  return reshape(x, joined({x.dim(0), refactor(dice, x.dim(1), 2), x.shape().drop_front(2)}));
}

static Tensor shuffleChannels(Dice &dice, Tensor x) {
  return reshape(moveAxis(inGroups(dice, x), 1, 2), x.shape());
}

/// Makes more pixels along the last axis: from a factor of the channels, or by repeating them.
static Tensor upsample(Dice &dice, Tensor x) {
  Tensor parts = dice.oneIn(2) ? moveAxis(inGroups(dice, x), dice.between(1, 2), -1)
                               : broadcast(expandDims(x, -1), joined({x.shape(), 2}));
  return reshape(parts, joined({parts.shape().drop_back(2), parts.dim(-2) * parts.dim(-1)}));
}

Tensor GraphGenerator::slideChannelsFirst(Tensor x) {
  Tensor last = moveAxis(x, 1, -1);
  Window window = anyWindow(last, oneIn(2), /*pools=*/true);
  if (oneIn(4) || !x.dim(1).isFixed() || x.dim(1) == 0 || !isFinite) {
    Binary combiner = oneOf({Binary::Add, Binary::Max});
    return moveAxis(finite(combiner, ingot::pool(combiner, last, window), last), -1, 1);
  }
  Shape taps = oneIn(4) ? joined({window.sizes, 1, x.dim(1)})
                        : joined({window.sizes, x.dim(1), oneOf({1, 3, 4, 6, 8, 12, 16})});
  return moveAxis(conv(last, leaf(x.dtype(), taps), window), -1, 1);
}

Tensor GraphGenerator::normalizeGroups(Tensor x) {
  Dim groups = refactor(*this, x.dim(1), 2).front();
  Tensor rows =
      reshape(x, {x.dim(0), groups, x.dim(1) / groups * product(x.shape().drop_front(2))});
  Tensor statistic = whole ? finite(Binary::Max, reduce(Binary::Max, rows, 2), rows)
                           : sum(rows, 2) / maximum(rows.dim(2), 1);
  return reshape(rows - statistic, x.shape());
}

/// A residual block, in a loop or in a branch or as it is.
Tensor GraphGenerator::repeatLayer(Tensor x) {
  if (!x.dim(1).isFixed() || x.dim(1) == 0 || !isFinite)
    return x;
  IntVector ones(x.rank() - 2, 1);
  Window window = {ones, ones, ones, Shape(ones.size(), 0), Shape(ones.size(), 0)};
  auto block = [&](Tensor y) {
    Tensor filter = leaf(x.dtype(), joined({ones, x.dim(1), x.dim(1)}));
    return squash(y + moveAxis(conv(moveAxis(y, 1, -1), filter, window), -1, 1));
  };
  if (oneIn(2))
    return block(x);
  if (oneIn(2))
    return builder.conditional(
        leaf(DType::I32, {}) > 0, [&] { return Tensors{block(x)}; },
        [&] { return Tensors{oneIn(2) ? x : block(-x)}; })[0];
  return builder.loop(
      {builder.scalar(DType::I32, 0), x}, [](ArrayRef<Tensor> carried) { return carried[0] < 2; },
      [&](ArrayRef<Tensor> carried) { return Tensors{carried[0] + 1, block(carried[1])}; })[1];
}

Tensor GraphGenerator::layer(Tensor x) {
  if (x.dim(1) == 0)
    return x;
  switch (between(0, 8)) {
  case 0:
    return shuffleChannels(*this, x);
  case 1:
    return upsample(*this, x);
  case 2:
    return normalizeGroups(x);
  case 3:
    return repeatLayer(x);
  case 4: {
    // The step may have reduced an axis.
    Tensor other = pointwise(x);
    int64_t axis = oneIn(2) ? 1 : anyAxis(x);
    return other.shape() == x.shape() ? concat({x, other}, axis) : x;
  }
  case 5:
    return anySlice(*this, x);
  default:
    return (this->*oneOf<Step>({&GraphGenerator::pointwise, &GraphGenerator::join,
                                &GraphGenerator::index, &GraphGenerator::combine}))(x);
  }
}

Tensor GraphGenerator::channelsFirst(Tensor x) {
  if (x.rank() < 3 || x.rank() > 5 || x.dtype() != DType::F32 ||
      isTooLarge(joined({x.shape(), 8}))) {
    int64_t rank = oneOf({1, 2, 2, 3}), most = rank == 3 ? 5 : 10;
    Shape shape = {hasSizes && oneIn(3) ? minimum(anyOf(names), 2) : between(1, 2),
                   oneOf({1, 3, 4, 8})};
    while (std::ssize(shape) < rank + 2)
      shape.push_back(hasSizes && oneIn(2) ? minimum(anyOf(names), most) : between(3, most));
    x = feed(DType::F32, shape);
  }
  for (int64_t count = between(3, 8), index = 0; index < count; ++index) {
    bool slides = index == 0 || index == count - 1 || oneIn(4);
    Tensor next = slides ? slideChannelsFirst(x) : layer(x);
    if (next.rank() != x.rank() || next.dtype() != x.dtype() || isTooLarge(next.shape()))
      continue;
    x = bitsOf(next.value()) > kFeedBits + 1 ? squash(next) : next;
    if (oneIn(6))
      pool.push_back(x);
  }
  Dim features = product(x.shape().drop_front());
  if (oneIn(2) || isTooLarge({features, 5}))
    return x;
  return matmul(reshape(x, {x.dim(0), features}), leaf(x.dtype(), {features, 5}));
}

} // namespace ingot
