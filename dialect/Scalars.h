// The evaluator's arithmetic. It widens every element to 64 bits and rounds once at the end, so
// each function is written twice, not once for each element type.

#ifndef INGOT_DIALECT_SCALARS_H
#define INGOT_DIALECT_SCALARS_H

#include "dialect/Ops.h"

namespace ingot {

/// A float as a double, or an integer or boolean extended as its sign asks.
union Scalar {
  double real;
  int64_t whole;
};

/// Reads as many elements as `scalars` holds, from the position `start`.
void widen(const Array &array, int64_t start, llvm::MutableArrayRef<Scalar> scalars);
/// Writes scalars that were widened from `source`, converting them as `cast` does.
void narrow(llvm::ArrayRef<Scalar> scalars, DType source, const Array &array, int64_t start);

Scalar apply(Unary function, DType dtype, Scalar x);
Scalar apply(Binary function, DType dtype, Scalar lhs, Scalar rhs);
Scalar apply(Activation function, double alpha, DType dtype, Scalar x);
double roundToWhole(double x, Ties ties);
bool holds(Comparison relation, DType dtype, Scalar lhs, Scalar rhs);
uint32_t philoxWord(uint64_t key, uint64_t counterLow, uint64_t counterHigh, uint64_t word);

} // namespace ingot

#endif
