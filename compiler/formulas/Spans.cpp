#include "compiler/formulas/Spans.h"

#include "compiler/formulas/Common.h"
#include "dialect/Evaluator.h"

namespace ingot {

/// A table in the shape that broadcasts along `axis` of `x` and the axis of the taps after it.
static Tensor along(Tensor table, Tensor x, int64_t axis) {
  return reshape(table, joined({table.shape(), Shape(x.rank() - axis - 1, 1)}));
}

Tensor applyAsGather(const Spans &spans, Tensor x, int64_t axis) {
  // Folding leaves what follows from counting to run time, but every row of `x` reads these.
  ConstantFinder constants;
  auto stored = [&](Tensor table) {
    std::optional<Array> known = table ? constants.find(table.value()) : std::nullopt;
    return known ? x.builder().constant(*known) : table;
  };
  Tensor terms = gather(x, stored(spans.sources), axis) * along(stored(spans.weights), x, axis);
  return reduceAway(Binary::Add, select(along(stored(spans.isRead), x, axis), terms, 0), axis + 1);
}

Tensor applyAsProducts(const Spans &spans, Tensor x, int64_t axis) {
  x = moveAxis(x, axis, -1);
  auto times = [](Tensor rows, Tensor table) { return matmul(rows, transposed(table)); };
  // The numbers that are not finite are counted apart, to keep them from the pixels that do not
  // read them.
  Tensor finite = times(select(isFinite(x), x, 0), spans.weights);
  Tensor count = times(cast(~isFinite(x), DType::F32), cast(spans.isRead, DType::F32));
  Tensor signs = times(select(isInfinite(x), sign(x), 0), sign(spans.weights));
  // Only infinities whose terms all have one sign add up to an infinity.
  Tensor rest = select(count > 0, select(equal(abs(signs), count), signs * INFINITY, NAN), 0);
  Tensor y = surrogate(finite + rest, times(x, spans.weights));
  return moveAxis(y, -1, axis);
}

std::optional<Tensor> applyAsScatter(const Spans &spans, Tensor x, int64_t axis) {
  Builder &builder = x.builder();
  Dim size = x.dim(axis), count = spans.weights.dim(0);
  Tensor reader = builder.iota(DType::I64, spans.weights.shape(), 0);
  Tensor source = select(notEqual(spans.weights, 0), toIndices(spans.sources), -1);
  Tensor last = scatter(builder.full(DType::I64, size, -1), source, reader, 0, Binary::Max);
  Tensor first = scatter(maximum(last, 0), source, reader, 0, Binary::Min);
  std::optional<int64_t> taps = findTapCount(reduceAll(Binary::Max, last - first + 1));
  if (!taps || *taps == 0)
    return std::nullopt;
  Tensor place = source * static_cast<double>(*taps) + reader - gather(first, source, 0);
  Tensor weights = scatter(builder.full(DType::F32, size * *taps, 0), select(source < 0, -1, place),
                           spans.weights, 0, std::nullopt);
  Tensor terms = expandDims(x, axis + 1) * along(reshape(weights, {size, *taps}), x, axis);
  Shape shape(x.shape());
  shape[axis] = count;
  return scatter(builder.full(DType::F32, shape, 0),
                 expandDims(first, 1) + builder.iota(DType::I64, {*taps}, 0), terms, axis,
                 Binary::Add);
}

std::optional<int64_t> findTapCount(Tensor count) {
  count = cast(count, DType::I64);
  std::optional<Array> value = count ? ConstantFinder().find(count.value()) : std::nullopt;
  return value ? std::optional(value->intAt(0)) : std::nullopt;
}

} // namespace ingot
