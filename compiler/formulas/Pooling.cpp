#include "compiler/formulas/Pooling.h"

#include "compiler/formulas/Common.h"

namespace ingot {

/// `[batch, positions..., taps, channels]`.
static Tensor flatWindows(Tensor x, const Window &window, Operand padding) {
  Tensor all = windows(x, window, padding);
  return reshape(
      all, joined({all.shape().take_front(window.rank() + 1), product(window.sizes), x.dim(-1)}));
}

Tensor dilatedPool(Binary combiner, Tensor x, const Window &window) {
  if (llvm::all_equal(joinedAxes({1, window.dilations})))
    return pool(combiner, x, window);
  Tensor taps = flatWindows(x, window, x.builder().constant(identityOf(combiner, x.dtype())));
  Tensor pooled = reduceAway(combiner, taps, -2);
  // A reduction would split the gradient among equal maxima.
  return combiner == Binary::Max ? surrogate(pooled, atMaxima(x, x, window)) : pooled;
}

/// Divides each window's value by the number of its taps that fall inside an input of `shape`.
static Tensor perTap(Tensor values, const Window &window, Dims shape) {
  if (values.builder().failed() || llvm::all_equal(joined({0, window.low, window.high})))
    return values / static_cast<double>(product(window.sizes));
  Shape plane = joined({1, shape.drop_front().drop_back(), 1});
  Tensor counts = dilatedPool(Binary::Add, values.builder().full(values.dtype(), plane, 1), window);
  if (values.builder().failed())
    return values;
  return conform(values,
                 joined({shape.front(), counts.shape().drop_front().drop_back(), shape.back()})) /
         counts;
}

Tensor averagePool(Tensor x, const Window &window) {
  return cast(perTap(dilatedPool(Binary::Add, widened(x), window), window, x.shape()), x.dtype());
}

Tensor averagePoolWithPadding(Tensor x, const Window &window, Dims countedHigh) {
  Window uncounted = window;
  Shape padded(x.shape());
  for (int64_t axis : llvm::seq(window.rank())) {
    padded[axis + 1] += window.low[axis] + countedHigh[axis];
    uncounted.low[axis] = 0;
    uncounted.high[axis] -= countedHigh[axis];
  }
  return cast(perTap(dilatedPool(Binary::Add, widened(x), window), uncounted, padded), x.dtype());
}

Tensor averagePoolGradient(Tensor seed, const Window &window, Dims shape) {
  seed = perTap(seed, window, shape);
  return poolGradient(Binary::Add, seed, seed.builder().full(seed.dtype(), shape, 0), window);
}

Tensor maxPoolChannels(Tensor x, Dim size) {
  Dim groups = x.dim(-1) / size;
  if (x.builder().failed())
    return x;
  return reduceAway(Binary::Max, reshape(x, joined({x.shape().drop_back(), groups, size})), -1);
}

Tensor atMaxima(Tensor values, Tensor x, const Window &window) {
  Builder &builder = x.builder();
  if (builder.failed())
    return x;
  Tensor least = builder.constant(identityOf(Binary::Max, x.dtype()));
  Tensor taps = flatWindows(select(isNan(x), least, x), window, least);
  // The padding must not win where the pixels are as low as it is.
  Shape plane = joined({1, x.shape().drop_front().drop_back(), 1});
  Tensor isInside = flatWindows(builder.full(DType::Bool, plane, 1), window, 0);
  Tensor first =
      firstExtreme(Binary::Max, isInside & equal(taps, reduce(Binary::Max, taps, -2)), -2);
  Tensor isFirst = equal(positionsAlong(taps, -2), toIndices(first));
  return reduceAway(Binary::Add, select(isFirst, flatWindows(values, window, 0), 0), -2);
}

Tensor argmaxPool(Tensor x, const Window &window, bool countsBatch) {
  if (x.builder().failed())
    return x;
  Shape numbered = joined({countsBatch ? x.dim(0) : 1, x.shape().drop_front()});
  return atMaxima(reshape(x.builder().iota(DType::I64, product(numbered), 0), numbered), x, window);
}

} // namespace ingot
