// The circular functions and their inverses in vector arithmetic, for `approximate`.

#ifndef INGOT_KERNELS_TRIGONOMETRY_H
#define INGOT_KERNELS_TRIGONOMETRY_H

#include "kernels/Element.h"

namespace ingot {

/// `Sin`, `Cos` or `Tan`.
Element circular(Unary function, Element angle);

Element arcSine(Element x);
Element arcCosine(Element x);
Element arcTangent(Element y, Element x);

} // namespace ingot

#endif
