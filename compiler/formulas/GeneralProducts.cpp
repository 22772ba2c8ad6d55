#include "compiler/formulas/GeneralProducts.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensor dotGeneral(Tensor lhs, const DotAxes &lhsAxes, Tensor rhs, const DotAxes &rhsAxes) {
  IntVector lhsFree = otherAxes(lhs, joinedAxes({lhsAxes.batch, lhsAxes.contracted}));
  IntVector rhsFree = otherAxes(rhs, joinedAxes({rhsAxes.batch, rhsAxes.contracted}));
  Shape batch = sizesAlong(lhs, lhsAxes.batch), depth = sizesAlong(lhs, lhsAxes.contracted);
  if (!require(lhs.builder(),
               haveSameSizes(batch, sizesAlong(rhs, rhsAxes.batch)) &
                   haveSameSizes(depth, sizesAlong(rhs, rhsAxes.contracted)),
               "cannot multiply " + toString(lhs.shape()) + " by " + toString(rhs.shape()) +
                   " along those axes"))
    return lhs;
  Shape rows = sizesAlong(lhs, lhsFree), columns = sizesAlong(rhs, rhsFree);
  lhs = reshape(transpose(lhs, joinedAxes({lhsAxes.batch, lhsFree, lhsAxes.contracted})),
                joined({batch, product(rows), product(depth)}));
  rhs = reshape(transpose(rhs, joinedAxes({rhsAxes.batch, rhsAxes.contracted, rhsFree})),
                joined({batch, product(depth), product(columns)}));
  return reshape(matmul(lhs, rhs), joined({batch, rows, columns}));
}

/// Makes groups of the batch into groups of the channels.
static Tensor batchToChannels(Tensor x, int64_t groups) {
  Dims space = x.shape().drop_front().drop_back();
  Dim batch = x.dim(0) / groups;
  Tensor parts = reshape(x, joined({groups, batch, space, x.dim(-1)}));
  return reshape(moveAxis(parts, 0, -2), joined({batch, space, groups * x.dim(-1)}));
}

Tensor convGeneral(Tensor x, Tensor filter, const GeneralConvolution &options) {
  Builder &builder = x.builder();
  x = transpose(x, options.inputAxes);
  filter = transpose(filter, options.filterAxes);
  builder.fixed(filter.shape(), "the shape of its filter");
  bool isValid = x.rank() >= 2 && x.rank() == filter.rank() && options.batchGroups >= 1 &&
                 options.featureGroups >= 1;
  Dim channels = isValid ? options.featureGroups * filter.dim(-2) : 0;
  if (!require(builder,
               isValid ? equal(x.dim(0) % options.batchGroups, 0) & equal(x.dim(-1), channels)
                       : false,
               "cannot convolve " + toString(x.shape()) + " with a filter of " +
                   toString(filter.shape()) + " in those groups"))
    return x;
  x = conform(x, joined({x.shape().drop_back(), channels}));
  if (options.batchGroups > 1)
    x = batchToChannels(x, options.batchGroups);

  // The convolution itself only pads, and does not crop or dilate.
  Window window = options.window;
  Shape low(x.rank(), 0), high = low;
  IntVector gaps(x.rank(), 0);
  for (int64_t axis : llvm::seq(x.rank() - 2)) {
    gaps[axis + 1] = std::max<int64_t>(options.inputDilations[axis], 0) - 1;
    if (gaps[axis + 1] < 0)
      return builder.fail("needs positive dilations");
    if (possibly((window.low[axis] < 0) | (window.high[axis] < 0))) {
      low[axis + 1] = std::exchange(window.low[axis], 0);
      high[axis + 1] = std::exchange(window.high[axis], 0);
    }
  }
  x = pad(x, 0, low, high, gaps);
  Tensor y =
      x.rank() > 2
          ? conv(x, filter, window)
          : squeeze(conv(expandDims(x, 1), expandDims(filter, 0), {{1}, {1}, {1}, {0}, {0}}), 1);
  return untranspose(y, options.outputAxes);
}

} // namespace ingot
