#include "compiler/formulas/Generators.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/DataSizes.h"
#include "compiler/formulas/Position.h"

namespace ingot {

/// Negative if `delta` does not lead to `limit`.
static int64_t countSteps(const Array &start, const Array &limit, const Array &delta) {
  if (isFloat(delta.dtype())) {
    double steps = (limit.doubleAt(0) - start.doubleAt(0)) / delta.doubleAt(0);
    // The count is rounded as the elements will be.
    if (delta.dtype() != DType::F64)
      steps = static_cast<float>(limit.doubleAt(0) - start.doubleAt(0)) /
              static_cast<float>(delta.doubleAt(0));
    return steps >= 0 && steps <= kMaxElements ? static_cast<int64_t>(std::ceil(steps)) : -1;
  }
  __int128 distance = __int128{limit.intAt(0)} - start.intAt(0), step = delta.intAt(0);
  if (step == 0 || distance * step < 0 || distance / step > kMaxElements)
    return -1;
  return static_cast<int64_t>(distance / step + (distance % step != 0));
}

constexpr llvm::StringLiteral kWrongDelta = "needs a delta that leads from its start to its limit";

/// How many steps of a positive `stride` start within `distance`.
static Tensor countSteps(Tensor distance, Tensor stride) {
  if (isFloat(stride.dtype()))
    return cast(unary(Unary::Ceil, distance / stride), DType::I64);
  return (distance + (stride - 1)) / stride;
}

Tensor range(Tensor start, Tensor limit, Tensor delta, SizeFinder &finder) {
  Builder &builder = start.builder();
  if (!require(builder, llvm::all_equal({start.dtype(), limit.dtype(), delta.dtype()}),
               "needs a start, a limit and a delta of one type"))
    return start;
  std::optional<Array> first = finder.findConstant(start.value()),
                       last = finder.findConstant(limit.value()),
                       step = finder.findConstant(delta.value());
  bool countsFromZero = first && step && first->doubleAt(0) == 0 && step->doubleAt(0) == 1;
  Shape count;
  if (first && last && step) {
    count = {countSteps(*first, *last, *step)};
    builder.require(count[0] >= 0, kWrongDelta);
  } else if (countsFromZero && isInteger(start.dtype())) {
    // The limit itself, so that whatever else has it for a size gets the same name.
    ensure(limit >= 0, kWrongDelta, finder);
    count = toSizes(limit, finder);
  } else {
    auto wide = [](Tensor x) { return isFloat(x.dtype()) ? widened(x) : cast(x, DType::I64); };
    Tensor from = wide(start), to = wide(limit), stride = wide(delta);
    Tensor distance = !step                   ? (to - from) * sign(stride)
                      : step->doubleAt(0) > 0 ? to - from
                                              : from - to;
    ensure(distance >= 0, kWrongDelta, finder);
    ensure(notEqual(stride, 0), kWrongDelta, finder);
    count = toSizes(countSteps(distance, abs(stride)), finder);
  }
  Tensor index = builder.iota(start.dtype(), count, 0);
  return countsFromZero ? index : start + index * delta;
}

Tensor rangeOrEmpty(Tensor start, Tensor limit, Tensor delta, SizeFinder &finder) {
  if (start.builder().failed())
    return start;
  // From `i` to `i + n` is a known count, even if `i` depends on data.
  if (isSigned(start.dtype()) && isSigned(limit.dtype())) {
    Position first = Position::of(start, 0, finder);
    if (std::optional<Dim> distance = first.distanceTo(Position::of(limit, 0, finder));
        distance && !first.isKnown())
      return start + rangeOrEmpty(start.scalar(0), limit.scalar(*distance), delta, finder);
  }
  limit = select(delta > 0, maximum(limit, start), minimum(limit, start));
  return range(start, limit, delta, finder);
}

Tensor linSpace(Tensor start, Tensor stop, Dim count) {
  Builder &builder = start.builder();
  if (!require(builder, count > 0, "needs a positive count") || count == 1)
    return reshape(start, {1});
  Dim last = maximum(count - 1, 1);
  Tensor index = builder.iota(start.dtype(), count, 0);
  Tensor between = start + index * ((stop - start) / last);
  return select(equal(index, 0), start, select(equal(index, last), stop, between));
}

Tensor oneHot(Tensor indices, Dim depth, int64_t axis, Tensor on, Tensor off) {
  Builder &builder = indices.builder();
  indices = expandDims(toIndices(indices), axis);
  if (builder.failed())
    return indices;
  Shape shape(indices.shape());
  shape[indices.axis(axis)] = depth;
  return select(equal(builder.iota(DType::I64, shape, axis), indices), on, off);
}

} // namespace ingot
