#include "compiler/formulas/Attention.h"

using llvm::ArrayRef;

namespace ingot {

Tensor splitHeads(Tensor x, const Dim &heads) {
  if (!require(x.builder(), (x.rank() == 3) & (heads > 0) & equal(x.dim(-1) % heads, 0),
               "cannot split " + toString(x.shape()) + " into " + toString(heads) + " heads"))
    return x.builder().wrap(mlir::Value());
  return moveAxis(reshape(x, {x.dim(0), x.dim(1), heads, x.dim(2) / heads}), 2, 1);
}

Tensor joinHeads(Tensor x) {
  return reshape(moveAxis(x, 1, 2), {x.dim(0), x.dim(2), x.dim(1) * x.dim(3)});
}

/// Fails unless the three go together, and gives the keys and the values the formulas that they
/// share with the others.
static bool conformHeads(Tensor queries, Tensor &keys, Tensor &values) {
  Builder &builder = queries.builder();
  std::string problem = "cannot attend with queries of " + toString(queries.shape()) +
                        " to keys of " + toString(keys.shape()) + " and values of " +
                        toString(values.shape());
  if (!require(builder, queries.rank() == 4 && keys.rank() == 4 && values.rank() == 4, problem))
    return false;
  Shape leading = {queries.dim(0), keys.dim(1), keys.dim(2)};
  keys = conform(keys, joined({leading, queries.dim(3)}));
  values = conformLeading(values, leading);
  return require(builder,
                 (keys.shape() == Dims(joined({leading, queries.dim(3)})) &&
                  values.shape().take_front(3) == Dims(leading)) &
                     (leading[1] > 0) & equal(queries.dim(1) % leading[1], 0),
                 problem);
}

/// Multiplies each head of `rows` by its group's one of `matrices`. The rows of a group make one
/// product, so that nothing is repeated.
static Tensor multiplyByGroup(Tensor rows, Tensor matrices) {
  Dim groups = matrices.dim(1), count = rows.dim(1) / groups * rows.dim(2);
  Tensor products = matmul(reshape(rows, {rows.dim(0), groups, count, rows.dim(3)}), matrices);
  return reshape(products, {rows.dim(0), rows.dim(1), rows.dim(2), matrices.dim(3)});
}

static Tensor scaled(Tensor x, std::optional<double> scale, const Dim &size) {
  return scale ? x * *scale : x * rsqrt(x.scalar(size));
}

static Tensor softmaxOfScores(Tensor scores, const AttentionOptions &options) {
  if (!options.sinks && !options.bias && !options.isVisible && !options.adjustScores)
    return softmax(scores);
  Tensor top = reduce(Binary::Max, scores, -1), sinks;
  if (options.sinks) {
    sinks = alongAxis(widened(options.sinks), scores, 1);
    top = maximum(top, sinks);
  }
  // A row of nothing but minus infinity gets powers of zero, and divides them by one.
  Tensor isBlind = equal(top, -INFINITY);
  top = stopGradient(select(isBlind, 0, top));
  Tensor powers = exp(scores - top), total = sum(powers, -1);
  return powers * (1 / select(isBlind, 1, sinks ? total + exp(sinks - top) : total));
}

Attention attention(Tensor queries, Tensor keys, Tensor values, const AttentionOptions &options) {
  if (!conformHeads(queries, keys, values))
    return {queries, queries, queries, queries, queries};
  Tensor products = scaled(multiplyByGroup(widened(queries), transposed(widened(keys))),
                           options.scale, queries.dim(3));
  Tensor capped =
      options.softcap > 0 ? options.softcap * tanh(products / options.softcap) : products;
  Tensor scores = capped;
  if (options.bias)
    scores = scores + broadcast(cast(options.bias, scores.dtype()), scores.shape());
  if (options.isVisible)
    scores = select(broadcast(options.isVisible, scores.shape()), scores, -INFINITY);
  if (options.adjustScores)
    scores = options.adjustScores(scores);
  Tensor weights = softmaxOfScores(scores, options);
  if (options.adjustWeights)
    weights = options.adjustWeights(weights);
  Tensor output = multiplyByGroup(weights, cast(values, weights.dtype()));
  auto narrow = [&](Tensor x) { return cast(x, queries.dtype()); };
  return {narrow(output), narrow(products), narrow(capped), narrow(scores), narrow(weights)};
}

Tensor keyDistances(Tensor firstQuery, const Dim &queries, const Dim &keys) {
  Builder &builder = firstQuery.builder();
  return toIndices(firstQuery) + builder.iota(DType::I64, {queries, 1}, 0) -
         builder.iota(DType::I64, keys, 0);
}

Tensor rotatePairs(Tensor x, Tensor cosines, Tensor sines, bool areNeighbours) {
  Dim pairs = cosines.dim(-1), rest = x.dim(-1) - 2 * pairs;
  if (!require(x.builder(), (x.rank() == 4 && cosines.rank() == 3) & (rest >= 0),
               "cannot rotate " + toString(x.shape()) + " by angles of " +
                   toString(cosines.shape())))
    return x;
  Dims leading = x.shape().drop_back();
  int64_t within = areNeighbours ? 4 : 3;
  Tensor turning =
      reshape(widened(sliceAxis(x, 3, 0, 2 * pairs)),
              areNeighbours ? joined({leading, pairs, 2}) : joined({leading, 2, pairs}));
  auto spread = [&](Tensor table) {
    table = expandDims(expandDims(cast(table, turning.dtype()), 1), within);
    return broadcast(table, turning.shape());
  };
  // With each element's partner as a view, it is one pointwise kernel.
  Tensor signs = 2 * positionsAlong(turning, within, turning.dtype()) - 1;
  Tensor turned = turning * spread(cosines) + reverse(turning, within) * (signs * spread(sines));
  turned = cast(reshape(turned, joined({leading, 2 * pairs})), x.dtype());
  return rest == 0 ? turned : concat({turned, sliceAxis(x, 3, 2 * pairs, rest)}, 3);
}

Tensor writeToCache(Tensor cache, Tensor update, Tensor starts, int64_t axis, bool wraps) {
  Builder &builder = cache.builder();
  axis = cache.axis(axis);
  Dim room = cache.dim(axis), count = update.dim(axis);
  if (!require(builder, axis > 0, "cannot write along the batch"))
    return cache;
  Dims before = cache.shape().take_front(axis), after = cache.shape().drop_front(axis + 1);
  Shape shape = joined({before, count, after});
  update = conform(update, shape);
  if (!require(builder, (update.shape() == Dims(shape)) & (count <= room),
               "cannot write " + toString(update.shape()) + " into a cache of " +
                   toString(cache.shape())))
    return cache;
  starts = toIndices(starts);
  builder.check(wraps ? starts >= 0 : (starts >= 0) & (starts <= room - count),
                "writes outside its cache");
  if (before.front() == 1 && !wraps) {
    Tensors place(cache.rank(), starts.scalar(0));
    place[axis] = reshape(starts, {});
    return updateSlice(cache, update, place);
  }
  Tensor places = reshape(starts, joined({before.front(), Shape(axis, 1)})) +
                  builder.iota(DType::I64, count, 0);
  Tensor slices = reshape(cache, joined({product(before) * room, after}));
  return reshape(scatterByRow(slices, room, joined({before, 1}), wraps ? places % room : places,
                              update, std::nullopt),
                 cache.shape());
}

std::pair<Tensor, Tensor> linearAttention(Tensor queries, Tensor keys, Tensor values, Tensor state,
                                          const LinearAttentionOptions &options) {
  if (!conformHeads(queries, keys, values))
    return {queries, state};
  Tensor outputs = queries.builder().full(widened(queries).dtype(),
                                          joined({queries.shape().drop_back(), values.dim(3)}), 0);
  auto step = [&](Tensor time, ArrayRef<Tensor> carried) {
    auto now = [&](Tensor x) { return widened(lineAt(x, 2, time)); };
    Tensor memory = carried[0], key = now(keys), value = now(values), zero = time.scalar(0);
    if (options.decay)
      memory = memory * transposed(exp(now(options.decay)));
    if (options.rate)
      value = now(options.rate) * (value - matmul(key, memory));
    memory = memory + transposed(key) * value;
    Tensor output = scaled(multiplyByGroup(now(queries), memory), options.scale, queries.dim(3));
    return Tensors{memory, updateSlice(carried[1], output, {zero, zero, time, zero})};
  };
  Tensors last = repeat(queries.dim(2), {widened(state), outputs}, step);
  return {cast(last[1], queries.dtype()), cast(last[0], state.dtype())};
}

} // namespace ingot
