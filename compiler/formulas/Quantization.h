// Conversions between floats and evenly spaced integer levels, and their imitations in floating
// point.
//
// A range of real numbers says what the levels stand for. With the range `[0, 6]` and the 256
// levels of a `u8`, a step is 6/255, and 2.0 is level 85.

#ifndef INGOT_COMPILER_FORMULAS_QUANTIZATION_H
#define INGOT_COMPILER_FORMULAS_QUANTIZATION_H

#include "dialect/Tensor.h"

namespace ingot {

/// The lowest and the highest quantised value. A narrow range leaves out the lowest, so that 8
/// signed bits run from -127 to 127.
struct Levels {
  Levels(int64_t bits, bool isSigned, bool isNarrow)
      : lowest((isSigned ? -std::ldexp(0.5, static_cast<int>(bits)) : 0) + isNarrow),
        highest(std::ldexp(isSigned ? 0.5 : 1, static_cast<int>(bits)) - 1) {}
  Levels(DType dtype, bool isNarrow) : Levels(8 * bytesOf(dtype), isSigned(dtype), isNarrow) {}

  double span() const { return highest - lowest; }

  double lowest, highest;
};

/// The ends broadcast to the tensor: scalars, or a number for each channel.
struct RealRange {
  Tensor min, max;
};

/// Rounds `x` to levels that span the range, after moving that a little so that zero is one of
/// them. The gradient goes straight through to `x` inside the range, and to the nearer end outside
/// it. With up to 8 bits the levels are integers, which have no NaN.
Tensor fakeQuantize(Tensor x, RealRange range, Levels levels);
/// Rounds `x` to levels that are spaced as for `QuantizationMode::Symmetric`. It has no useful
/// gradient, so the caller gives it one with `surrogate`.
Tensor fakeQuantizeSymmetric(Tensor x, RealRange range, Levels levels, Ties ties);

enum class QuantizationMode : uint8_t {
  /// The lowest level is the range's lower end, and the highest its upper one.
  MinMax,
  /// The same steps, but the lower end is rounded to a whole number of them, which keeps zero
  /// exact.
  ZeroPoint,
  /// Level zero is zero, and the step is the smallest that keeps both ends within the levels.
  Symmetric,
};

struct QuantizationOptions {
  QuantizationMode mode = QuantizationMode::MinMax;
  /// Only a symmetric quantisation takes notice of it.
  bool isNarrow = false;
};

struct RoundingOptions {
  QuantizationOptions quantization;
  Ties ties = Ties::AwayFromZero;
  /// The range is made at least this wide, times the magnitude of its larger end if that is above
  /// one.
  double leastWidth = 0;
};

/// To integers of `dtype`. Also gives the range that they stand for, which is widened to hold zero.
std::pair<Tensor, RealRange> quantize(Tensor x, RealRange range, DType dtype,
                                      const RoundingOptions &options);
/// From integers to floats of `dtype`.
Tensor dequantize(Tensor quantized, RealRange range, DType dtype,
                  const QuantizationOptions &options);

/// An integer `q` stands for `(q - zeroPoint) * scale`. Both broadcast to the tensor: they are
/// scalars, or come from `alongAxis` or `repeatForBlocks`.
struct AffineQuantization {
  Tensor scale, zeroPoint;
};

/// To integers of the zero point's type, or of its lowest `bits`, saturating. The division is in
/// the type of the scale. A gradient that would have to pass through this is an error.
Tensor quantizeAffine(Tensor x, const AffineQuantization &to, Ties ties = Ties::ToEven,
                      std::optional<int64_t> bits = std::nullopt);
/// To floats of the scale's type.
Tensor dequantizeAffine(Tensor quantized, const AffineQuantization &from);
/// `quantized - zeroPoint` as `i32`, in which products of integers add up exactly.
Tensor withoutZeroPoint(Tensor quantized, Tensor zeroPoint);

/// A parameter that has a number for each `block` elements along an axis, in the shape of `x`.
Tensor repeatForBlocks(Tensor parameter, Tensor x, int64_t axis, int64_t block);
/// The `u8` levels that span the values of `x`, and zero (dynamic quantisation).
AffineQuantization fitQuantization(Tensor x);
/// Rounds each slice of `x` over `axes` to `i8` levels that span its own values, and zero. The
/// result stands for `x` in a product of integers, so its gradient goes straight through.
Tensor roundToOwnRange(Tensor x, Ints axes, bool isSymmetric);

} // namespace ingot

#endif
