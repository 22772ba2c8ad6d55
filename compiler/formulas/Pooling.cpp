#include "compiler/formulas/Pooling.h"

#include "compiler/formulas/Common.h"

namespace ingot {

/// Divides each window's value by the number of its taps that fall inside an input of `shape`.
static Tensor perTap(Tensor values, const Window &window, Dims shape) {
  if (values.builder().failed() || llvm::all_equal(joined({0, window.low, window.high})))
    return values / static_cast<double>(product(window.sizes));
  Shape plane = joined({1, shape.drop_front().drop_back(), 1});
  Tensor counts = pool(Binary::Add, values.builder().full(values.dtype(), plane, 1), window);
  if (values.builder().failed())
    return values;
  return conform(values,
                 joined({shape.front(), counts.shape().drop_front().drop_back(), shape.back()})) /
         counts;
}

Tensor averagePool(Tensor x, const Window &window) {
  return cast(perTap(pool(Binary::Add, widened(x), window), window, x.shape()), x.dtype());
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
  auto flatWindows = [&](Tensor source, Operand padding) {
    Tensor all = windows(source, window, padding);
    return reshape(
        all, joined({all.shape().take_front(window.rank() + 1), product(window.sizes), x.dim(-1)}));
  };
  Tensor taps = flatWindows(x, builder.constant(identityOf(Binary::Max, x.dtype())));
  Tensor isFirst = equal(positionsAlong(taps, -2), toIndices(firstExtreme(Binary::Max, taps, -2)));
  return reduceAway(Binary::Add, select(isFirst, flatWindows(values, 0), 0), -2);
}

Tensor argmaxPool(Tensor x, const Window &window, bool countsBatch) {
  if (x.builder().failed())
    return x;
  Shape numbered = joined({countsBatch ? x.dim(0) : 1, x.shape().drop_front()});
  return atMaxima(reshape(x.builder().iota(DType::I64, product(numbered), 0), numbered), x, window);
}

} // namespace ingot
