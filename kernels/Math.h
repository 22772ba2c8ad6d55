// Functions that kernels spell out in vector arithmetic instead of calling a library.

#ifndef INGOT_KERNELS_MATH_H
#define INGOT_KERNELS_MATH_H

#include "kernels/Element.h"

namespace ingot {

/// The float32 functions that networks spend their time in, to a few ulp, with the usual results
/// for NaN, infinities and denormals. Nothing for any other function or type.
Element approximate(Unary function, Element x);

/// One word of a Philox4x32-10 block, as `ingot.philox` defines it.
Element philox(Element key, Element counterLow, Element counterHigh, Element word);

} // namespace ingot

#endif
