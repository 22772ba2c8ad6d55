// What is known of integers that are stored narrow, and widened where they are used.

#ifndef INGOT_DIALECT_WIDENING_H
#define INGOT_DIALECT_WIDENING_H

#include "dialect/Ops.h"

namespace ingot {

/// Both ends are included.
struct IntegerRange {
  /// All that a type of up to 32 bits holds.
  static IntegerRange of(DType dtype);
  /// As far as constants, `quantize` and `dequantize` show. The type has at most 32 bits.
  static IntegerRange of(mlir::Value value);

  bool fits(DType dtype) const { return of(dtype).low <= low && high <= of(dtype).high; }
  int64_t magnitude() const { return std::max(-low, high); }
  /// Of the differences.
  IntegerRange operator-(const IntegerRange &other) const {
    return {low - other.high, high - other.low};
  }

  int64_t low, high;
};

inline bool decodes(mlir::Operation *op) { return op && op->hasTrait<trait::Decodes>(); }
inline bool isNarrow(DType dtype) { return bytesOf(dtype) < bytesOf(DType::I32); }

/// The `dequantize` that `value` is, if that only subtracts a zero point from narrow integers.
DequantizeOp findWidening(mlir::Value value);
/// What a value is decoded from, or itself.
mlir::Value withoutDecoding(mlir::Value value);

} // namespace ingot

#endif
