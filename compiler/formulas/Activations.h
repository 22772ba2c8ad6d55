// Activation functions that are written out in primitives. Those that are ops of their own, such as
// ReLU and softplus, are `activation` in the dialect.

#ifndef INGOT_COMPILER_FORMULAS_ACTIVATIONS_H
#define INGOT_COMPILER_FORMULAS_ACTIVATIONS_H

#include "dialect/Tensor.h"

namespace ingot {

/// A leaky ReLU whose slope `alpha` is a tensor that broadcasts to `x`.
Tensor prelu(Tensor x, Tensor alpha);
/// `x` times the normal distribution's probability below `x`.
Tensor gelu(Tensor x);
/// GELU's usual approximation by a tanh.
Tensor approximateGelu(Tensor x);
/// Also known as SiLU.
Tensor swish(Tensor x);
/// Swish with a ramp from -3 to 3 in place of the sigmoid.
Tensor hardSwish(Tensor x);
Tensor mish(Tensor x);
/// Below zero it is `alpha * (exp(x) - 1)`.
Tensor elu(Tensor x, double alpha);
/// The ramp `alpha * x + beta`, kept between 0 and 1.
Tensor hardSigmoid(Tensor x, double alpha, double beta);
/// One at the first maximum along the last axis, and zero elsewhere.
Tensor hardmax(Tensor x);

} // namespace ingot

#endif
