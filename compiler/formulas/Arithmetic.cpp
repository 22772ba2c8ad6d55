#include "compiler/formulas/Arithmetic.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Conditions.h"
#include "dialect/Derivatives.h"

#include <cfloat>

namespace ingot {

Tensor checkedDivisor(Tensor x, Tensor y) {
  if (isInteger(y.dtype()))
    checkIf(x.size() > 0, notEqual(y, 0), "has an integer division by zero");
  return y;
}

Tensor checkedPow(Tensor x, Tensor exponent) {
  if (isSigned(exponent.dtype()))
    x.builder().check(exponent >= 0, "raises an integer to a negative power");
  return pow(x, exponent);
}

Tensor mixedPow(Tensor x, Tensor exponent) {
  DType dtype = x.dtype();
  if (dtype == exponent.dtype())
    return checkedPow(x, exponent);
  if (isInteger(dtype) && isInteger(exponent.dtype()))
    return cast(checkedPow(cast(x, DType::I64), cast(exponent, DType::I64)), dtype);
  bool isDouble = !isFloat(dtype) || dtype == DType::F64 || exponent.dtype() == DType::F64;
  DType common = isDouble ? DType::F64 : DType::F32;
  Tensor power = pow(cast(x, common), cast(exponent, common));
  if (isFloat(dtype))
    return cast(power, dtype);
  // A `pow` may be a few last places off, which must not make 8 of three squared.
  constexpr double kPowError = 16 * DBL_EPSILON;
  Tensor nearest = unary(Unary::Round, power);
  return cast(select(abs(power - nearest) <= abs(nearest) * kPowError, nearest, power), dtype);
}

Tensor reciprocal(Tensor x) {
  Tensor y = 1 / x;
  auto rule = [&](llvm::ArrayRef<Tensor> seed) { return Tensors{reciprocalGradient(y, seed[0])}; };
  return isFloat(x.dtype()) ? customGradient(y, x, rule).front() : y;
}

Tensor truncateDivide(Tensor x, Tensor y) {
  Tensor quotient = x / checkedDivisor(x, y);
  return isFloat(quotient.dtype()) ? sign(quotient) * floor(abs(quotient)) : quotient;
}

/// Whether division that rounds down differs from division that rounds towards zero.
static Tensor roundsPastZero(Tensor remainder, Tensor y) {
  return notEqual(remainder, 0) & notEqual(remainder < 0, y < 0);
}

Tensor floorDivide(Tensor x, Tensor y) {
  y = checkedDivisor(x, y);
  return isFloat(x.dtype()) ? floor(x / y) : x / y - cast(roundsPastZero(x % y, y), x.dtype());
}

Tensor floorModulo(Tensor x, Tensor y) {
  Tensor remainder = x % checkedDivisor(x, y);
  Tensor result = select(roundsPastZero(remainder, y), remainder + y, remainder);
  return isFloat(y.dtype()) ? surrogate(result, x - floor(x / y) * y) : result;
}

Tensor evenExtreme(Binary which, Tensor x, Tensor y) {
  Tensor result = binary(which, x, y);
  return isFloat(x.dtype()) ? surrogate(result, select(equal(x, y), (x + y) * 0.5, result))
                            : result;
}

Tensor divideNoNan(Tensor x, Tensor y) {
  Tensor isZero = equal(y, 0);
  return select(isZero, 0, x / select(isZero, 1, y));
}

Tensor multiplyNoNan(Tensor x, Tensor y) {
  auto rule = [&](llvm::ArrayRef<Tensor> seed) -> Tensors {
    return {sumTo(unlessZero(y, seed[0] * y), x.shape()),
            sumTo(unlessZero(seed[0], x * seed[0]), y.shape())};
  };
  return customGradient(unlessZero(y, x * y), {x, y}, rule).front();
}

/// `function(y)`, but zero where `x` is. There `y` is replaced, to keep the derivative finite.
static Tensor zeroWhereZero(Tensor x, Tensor y, llvm::function_ref<Tensor(Tensor)> function) {
  Tensor isZero = equal(x, 0);
  return select(isZero, 0, function(select(isZero, 1, y)));
}

Tensor xdivy(Tensor x, Tensor y) {
  return zeroWhereZero(x, y, [&](Tensor safe) { return x / safe; });
}

Tensor xlogy(Tensor x, Tensor y) {
  return zeroWhereZero(x, y, [&](Tensor safe) { return x * log(safe); });
}

Tensor xlog1py(Tensor x, Tensor y) {
  return zeroWhereZero(x, y, [&](Tensor safe) { return x * unary(Unary::Log1p, safe); });
}

} // namespace ingot
