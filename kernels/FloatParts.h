// What the functions that kernels spell out are made of: a float's bits, and polynomials.
//
// All of it takes float32 or float64.

#ifndef INGOT_KERNELS_FLOATPARTS_H
#define INGOT_KERNELS_FLOATPARTS_H

#include "kernels/Element.h"

#include <cmath>

namespace ingot {

/// The value that suits the type of `x`.
template <typename T>
T byPrecision(Element x, T single, T twice) {
  return x.dtype() == DType::F32 ? single : twice;
}

inline int mantissaBits(Element x) { return byPrecision(x, 23, 52); }
inline int signPosition(Element x) { return byPrecision(x, 31, 63); }

/// As a signed integer, and back.
inline Element bitsOf(Element x) { return reinterpret(x, byPrecision(x, DType::I32, DType::I64)); }
inline Element fromBits(Element bits) {
  return reinterpret(bits, bits.dtype() == DType::I32 ? DType::F32 : DType::F64);
}

/// `value`, negated where `x` is negative or minus zero.
inline Element timesSignOf(Element value, Element x) {
  return fromBits(bitsOf(value) ^ (bitsOf(x) & -std::ldexp(1.0, signPosition(x))));
}

/// The integer nearest to `x * factor`, which must be small, in both forms.
struct NearestInteger {
  Element real, integer;

  NearestInteger(Element x, double factor) {
    // Adding this leaves the nearest integer in the low bits of the mantissa.
    Element rounder = x.number(std::ldexp(1.5, mantissaBits(x)));
    Element shifted = multiplyAdd(x, x.number(factor), rounder);
    real = shifted - rounder;
    integer = bitsOf(shifted) - bitsOf(rounder);
  }
};

/// Lowest power first.
using Coefficients = llvm::ArrayRef<double>;

inline Element polynomial(Element x, Coefficients coefficients) {
  Element sum = x.number(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = multiplyAdd(sum, x, x.number(coefficient));
  return sum;
}

inline Element polynomial(Element x, Coefficients single, Coefficients twice) {
  return polynomial(x, byPrecision(x, single, twice));
}

} // namespace ingot

#endif
