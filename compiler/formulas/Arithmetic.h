// Divisions that round, and products that are zero where a factor is, even beside an infinity.
//
// The dialect's integer `/` rounds towards zero and its `%` has the dividend's sign, as in C:
//
//   -7 / 2 = -3    -7 % 2 = -1    floorDivide(-7, 2) = -4    floorModulo(-7, 2) = 1

#ifndef INGOT_COMPILER_FORMULAS_ARITHMETIC_H
#define INGOT_COMPILER_FORMULAS_ARITHMETIC_H

#include "dialect/Tensor.h"

namespace ingot {

/// `y`, after a check at run time that dividing `x` by it is no integer division by zero.
Tensor checkedDivisor(Tensor x, Tensor y);
/// `pow`, after a check at run time that no integer exponent is negative.
Tensor checkedPow(Tensor x, Tensor exponent);
/// `checkedPow` for an exponent of any type. The result has the type of `x`.
Tensor mixedPow(Tensor x, Tensor exponent);
/// `1 / x`, with a derivative that is computed from the result.
Tensor reciprocal(Tensor x);

// These round floats too, and check their divisors.
Tensor truncateDivide(Tensor x, Tensor y);
Tensor floorDivide(Tensor x, Tensor y);
Tensor floorModulo(Tensor x, Tensor y);

/// `maximum` or `minimum`, whose gradient is split evenly at a tie.
Tensor evenExtreme(Binary which, Tensor x, Tensor y);

// Zero where `y` is.
Tensor divideNoNan(Tensor x, Tensor y);
Tensor multiplyNoNan(Tensor x, Tensor y);

// `x / y`, `x log(y)` and `x log(1 + y)`, but zero where `x` is.
Tensor xdivy(Tensor x, Tensor y);
Tensor xlogy(Tensor x, Tensor y);
Tensor xlog1py(Tensor x, Tensor y);

} // namespace ingot

#endif
