#include "compiler/formulas/Convolutions.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Shape depthwiseAsGrouped(Builder &builder, Dims input, Dims filter) {
  bool hasRanks = filter.size() == 4 && input.size() == 4;
  if (!require(builder, hasRanks ? equal(filter[2], input[3]) : false,
               "cannot convolve each channel of " + toString(input) + " with a filter of " +
                   toString(filter)))
    return {};
  return {filter[0], filter[1], 1, filter[2] * filter[3]};
}

Tensor transposedConv(Tensor x, Tensor filter, Window window, int64_t groups, Dims space) {
  Builder &builder = x.builder();
  Shape reached, missing;
  for (int64_t axis : llvm::seq(window.rank())) {
    Dim room = (x.dim(axis + 1) - 1) * window.strides[axis] + window.span(axis) - window.low[axis];
    window.high[axis] = maximum(room - space[axis], 0);
    missing.push_back(maximum(space[axis] - room, 0));
    reached.push_back(builder.notNegative(space[axis] - missing.back()));
  }
  Tensor y =
      convInputGradient(x, filter, window, joined({x.dim(0), reached, filter.dim(-2) * groups}));
  return pad(y, 0, Shape(x.rank(), 0), joined({0, missing, 0}));
}

Tensor extractPatches(Tensor x, const Window &window) {
  Tensor all = windows(x, window);
  return reshape(
      all, joined({all.shape().take_front(window.rank() + 1), product(window.sizes) * x.dim(-1)}));
}

Tensor morphologicalDilation(Tensor x, Tensor filter, const Window &window) {
  Builder &builder = x.builder();
  Tensor sums = windows(x, window, builder.constant(identityOf(Binary::Max, x.dtype()))) + filter;
  sums = reshape(sums, joined({sums.shape().take_front(3), sums.dim(3) * sums.dim(4), x.dim(3)}));
  Tensor isFirst = equal(positionsAlong(sums, 3), toIndices(firstExtreme(Binary::Max, sums, 3)));
  Tensor least = finiteIdentity(builder, Binary::Max, x.dtype());
  return surrogate(reduceAway(Binary::Max, select(sums > least, sums, least), 3),
                   reduceAway(Binary::Add, select(isFirst, sums, 0), 3));
}

} // namespace ingot
