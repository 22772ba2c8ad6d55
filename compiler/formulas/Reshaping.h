// Reshapes to shapes that a graph computes, or that follow from which sizes are one.

#ifndef INGOT_COMPILER_FORMULAS_RESHAPING_H
#define INGOT_COMPILER_FORMULAS_RESHAPING_H

#include "dialect/SizeFinder.h"

namespace ingot {

/// To the shape in a tensor of integers, of which one may be -1. They may depend on data.
Tensor reshapeBy(Tensor x, Tensor sizes, SizeFinder &finder);

/// Removes each axis that always has the size one. If the rank matters, a call in which another has
/// that size fails.
Tensor squeezeOnes(Tensor x, bool rankMatters = true);

} // namespace ingot

#endif
