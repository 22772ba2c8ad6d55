// The parts of a quantised operand of a product.

#ifndef INGOT_PASSES_NARROW_QUANTIZED_H
#define INGOT_PASSES_NARROW_QUANTIZED_H

#include "dialect/Tensor.h"

namespace ingot {

/// `(levels - zero) * scale`.
struct Quantized {
  /// If the value is a `dequantize`, or a broadcast of one.
  static std::optional<Quantized> of(Builder &builder, mlir::Value value);

  /// Whether neither the scale nor the zero point varies along these axes.
  bool isUniformAlong(Ints axes) const;

  Tensor levels;
  /// They have the rank of `levels`, and a size of one where they repeat.
  Tensor scale, zero;
};

/// The axes of an operand of a `matmul` or a `conv` along which a scale may not vary if it is to be
/// applied to the sums instead.
IntVector summedAxes(mlir::Operation *contraction, unsigned operand);

/// The elements of weights, or of weights that ops which are yet to be folded have rearranged.
std::optional<Array> findWeights(mlir::Value value);

/// Whether any `u8` times the `i8` at rows `2 * i` and `2 * i + 1` of a matrix add up to an `i16`.
bool hasSmallPairs(mlir::Value matrix);

} // namespace ingot

#endif
