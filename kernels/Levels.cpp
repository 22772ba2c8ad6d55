// Conversions between floats and quantised levels.

#include "kernels/Code.h"

#include <cmath>

namespace ingot {

/// The nearest integer, as `i32`, to a float that lies within 2^22 of zero.
static Element nearest(Element x, Ties ties) {
  if (x.dtype() == DType::F32 && ties == Ties::AwayFromZero) {
    // With a whole half, the float just below one half would round up.
    Element half = reinterpret(x.number(std::nextafter(0.5F, 0.0F)), DType::I32);
    Element sign = reinterpret(x, DType::I32) & INT32_MIN;
    return truncate(x + reinterpret(sign | half, DType::F32));
  }
  // Past this number the floats are one apart, so adding it leaves the integer in the low bits.
  bool isDouble = x.dtype() == DType::F64;
  DType bits = isDouble ? DType::I64 : DType::I32;
  Element shift = x.number(std::ldexp(1.5, isDouble ? 52 : 23)), shifted = x + shift;
  Element even = convert(reinterpret(shifted, bits) - reinterpret(shift, bits), DType::I32);
  if (ties == Ties::ToEven)
    return even;
  Element rest = x - (shifted - shift);
  Element up = select(equal(rest, 0.5), even + 1, even);
  if (ties == Ties::Up)
    return up;
  return select(x > 0, up, select(equal(rest, -0.5), even - 1, even));
}

Element quantize(QuantizeOp op, Element x, Element scale, Element zero) {
  Element steps = x / scale, offset = convert(zero, DType::I32);
  steps = isNarrowFloat(steps.dtype()) ? convert(steps, DType::F32) : steps;
  Element low = convert(static_cast<double>(op.lowest()) - offset, steps.dtype());
  Element high = convert(static_cast<double>(op.highest()) - offset, steps.dtype());
  steps = select(steps > low, steps, low);
  steps = select(steps < high, steps, high);
  return convert(nearest(steps, op.getTies()) + offset, zero.dtype());
}

Element dequantize(Element x, Element scale, Element zero) {
  // An integer result wraps around, so it needs no wider difference.
  DType dtype = scale.dtype(), exact = isFloat(dtype) && isInteger(x.dtype()) ? DType::I32 : dtype;
  exact = isInteger(exact) && bytesOf(exact) > bytesOf(DType::I32) ? DType::I32 : exact;
  return convert(convert(x, exact) - convert(zero, exact), dtype) * scale;
}

} // namespace ingot
