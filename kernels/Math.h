// Functions that kernels spell out in vector arithmetic instead of calling a library.

#ifndef INGOT_KERNELS_MATH_H
#define INGOT_KERNELS_MATH_H

#include "kernels/Element.h"

namespace ingot {

/// The elementary functions of float32 and float64, to a few ulp, with the usual results for NaN,
/// infinities and denormals. Nothing for any other function, or where the device's own are fast.
Element approximate(Unary function, Element x);
Element approximateAtan2(Element y, Element x);

/// Below this, `expOfNegative` gives zero.
constexpr double kVanishingExponent = -88;
/// A shorter `exp(x) / 2^halvings`, for a float32 that is not positive. It is as if `x` had been
/// rounded once more, which matters only where the result is too small to count in a softmax.
Element expOfNegative(Element x, int halvings = 0);

/// One word of a Philox4x32-10 block, as `ingot.philox` defines it.
Element philox(Element key, Element counterLow, Element counterHigh, Element word);

} // namespace ingot

#endif
