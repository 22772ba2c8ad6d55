#include "compiler/formulas/Common.h"

using llvm::Twine;

namespace ingot {

bool require(Builder &builder, bool condition, const Twine &message) {
  if (!condition)
    builder.fail(message);
  return !builder.failed();
}

bool require(Builder &builder, const Condition &condition, const Twine &message) {
  builder.require(condition, message);
  return !builder.failed();
}

Condition haveSameSizes(Dims lhs, Dims rhs) {
  Condition agree = lhs.size() == rhs.size();
  for (auto [size, other] : llvm::zip(lhs, rhs))
    agree = agree & equal(size, other);
  return agree;
}

Tensor isInfinite(Tensor x) {
  if (!isFloat(x.dtype()))
    return x.builder().full(DType::Bool, x.shape(), 0);
  return equal(abs(x), INFINITY);
}

Tensor isFinite(Tensor x) { return isFloat(x.dtype()) ? abs(x) < INFINITY : ~isInfinite(x); }

Tensor reduceAway(Binary combiner, Tensor x, Ints axes) {
  return squeeze(reduce(combiner, x, axes), axes);
}

Tensor mean(Tensor x, Ints axes) {
  DType dtype = x.dtype();
  Tensor total =
      sum(isFloat(dtype) ? widened(x) : cast(x, isSigned(dtype) ? DType::I64 : DType::U64), axes);
  return cast(total / product(sizesAlong(x, sortedAxes(x, axes))), dtype);
}

Tensor firstExtreme(Binary combiner, Tensor x, int64_t axis) {
  if (!require(x.builder(), x.dim(axis) > 0,
               "cannot search an empty axis of " + toString(x.shape())))
    return x.builder().wrap(mlir::Value());
  if (x.dtype() == DType::Bool)
    x = cast(x, DType::U8);
  // As in TensorFlow, a NaN never wins.
  if (isFloat(x.dtype()))
    x = select(isNan(x), combiner == Binary::Max ? -INFINITY : INFINITY, x);
  DType dtype = always(x.dim(axis) <= INT32_MAX) ? DType::I32 : DType::I64;
  Tensor candidates =
      select(equal(x, reduce(combiner, x, axis)), positionsAlong(x, axis, dtype), x.dim(axis) - 1);
  return reduce(Binary::Min, candidates, axis);
}

Tensor finiteIdentity(Builder &builder, Binary combiner, DType dtype) {
  if (!isFloat(dtype) || combiner == Binary::Add || combiner == Binary::Mul)
    return builder.constant(identityOf(combiner, dtype));
  double largest =
      llvm::APFloat::getLargest(semanticsOf(builder.getContext(), dtype)).convertToDouble();
  return builder.scalar(dtype, combiner == Binary::Max ? -largest : largest);
}

Tensor backpropagate(Tensor seed, Tensor x, llvm::function_ref<Tensor(Tensor)> function) {
  // A value of its own, so that no path from `x` to `seed` counts.
  Tensor point = identity(x), result = function(point);
  seed = conform(seed, result.shape());
  if (seed.shape() != result.shape())
    return x.builder().fail("needs a gradient of shape " + toString(result.shape()) + ", not " +
                            toString(seed.shape()));
  return gradient(result * cast(seed, result.dtype()), point).front();
}

} // namespace ingot
