#include "compiler/formulas/Searches.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensor bottomK(Tensor x, const Dim &count) {
  return topK(isFloat(x.dtype()) ? select(isNan(x), -INFINITY, -x) : ~x, count);
}

Tensor nthElement(Tensor x, Dim n, bool isFromLargest) {
  Builder &builder = x.builder();
  Dim size = x.dim(-1);
  if (!require(builder, (n >= 0) & (n < size),
               "cannot take element " + toString(n) + " of " + toString(x.shape())))
    return x;
  Dim larger = isFromLargest ? n : size - 1 - n;
  Tensor value = takeAlongLast(x, sliceAxis(topK(x, larger + 1), -1, larger, 1));
  if (isFloat(x.dtype())) {
    Tensor ties = cast(equal(x, value), x.dtype());
    value = surrogate(value, sum(ties * x, -1) / sum(ties, -1));
  }
  return squeeze(value, -1);
}

Tensor inTopK(Tensor scores, Tensor targets, Tensor k) {
  Tensor target = expandDims(toIndices(targets), 1);
  k = toIndices(k);
  Tensor better = sum(cast(scores > takeAlongLast(scores, target), DType::I64), 1);
  Tensor isValid =
      (target >= 0) & (target < scores.dim(1)) & reduce(Binary::And, isFinite(scores), 1);
  return squeeze(isValid & (better < k), 1);
}

Tensor searchSorted(Tensor sorted, Comparison relation, Tensor values) {
  Builder &builder = sorted.builder();
  sorted = conformLeading(sorted, values.dim(0));
  require(builder, sorted.dim(0) == values.dim(0), "needs a sorted row for each row of values");
  // A binary search that settles one bit of the count in each round.
  Tensor count = builder.full(DType::I64, values.shape(), 0);
  Dim size = sorted.dim(1);
  for (uint64_t bit = llvm::bit_floor(static_cast<uint64_t>(size.highest())); bit > 0; bit /= 2) {
    Tensor more = count + static_cast<double>(bit);
    Tensor fits = (more <= size) & compare(relation, takeAlongLast(sorted, more - 1), values);
    count = select(fits, more, count);
  }
  return count;
}

Tensor sortedOrder(Tensor keys) {
  Builder &builder = keys.builder();
  Dim count = keys.dim(0);
  Tensor order = builder.iota(DType::I64, count, 0);
  if (keys.size() == 0)
    return order;
  keys = keys.dtype() == DType::Bool ? cast(keys, DType::U8) : stopGradient(keys);
  // `topK` is a stable sort, but it descends.
  keys = isFloat(keys.dtype()) ? -keys : ~keys;
  auto sort = [&](Tensor column) { return toIndices(topK(flattened(column), count)); };
  if (keys.rank() == 1 || keys.dim(1) == 1)
    return sort(keys);
  // From the last column to the first, as in a radix sort.
  return repeat(keys.dim(1), {order}, [&](Tensor round, llvm::ArrayRef<Tensor> state) -> Tensors {
    Tensor column = lineAt(keys, 1, keys.dim(1) - 1 - round);
    return {gather(state[0], sort(gather(column, state[0], 0)), 0)};
  })[0];
}

Tensor bucketize(Tensor x, llvm::ArrayRef<double> boundaries) {
  x = cast(x, x.dtype() == DType::F64 ? DType::F64 : DType::F32);
  Tensor table =
      x.builder().constant(Array::fromDoubles(x.dtype(), std::ssize(boundaries), boundaries));
  return reduceAway(Binary::Add, cast(~(expandDims(x, -1) < table), DType::I32), -1);
}

} // namespace ingot
