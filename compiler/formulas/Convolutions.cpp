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
