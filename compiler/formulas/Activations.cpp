#include "compiler/formulas/Activations.h"

#include "compiler/formulas/Common.h"

#include <numbers>

namespace ingot {

Tensor prelu(Tensor x, Tensor alpha) { return select(x > 0, x, x * alpha); }

Tensor gelu(Tensor x) { return 0.5 * x * (1 + unary(Unary::Erf, x * (1 / std::numbers::sqrt2))); }

Tensor approximateGelu(Tensor x) {
  return 0.5 * x * (1 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * square(x))));
}

Tensor swish(Tensor x) { return x * sigmoid(x); }

Tensor hardSwish(Tensor x) { return x * activation(Activation::Relu6, x + 3) * (1.0 / 6); }

Tensor mish(Tensor x) { return x * tanh(activation(Activation::Softplus, x)); }

Tensor elu(Tensor x, double alpha) {
  Tensor unit = activation(Activation::Elu, x);
  return alpha == 1 ? unit : select(x > 0, x, alpha * unit);
}

Tensor hardSigmoid(Tensor x, double alpha, double beta) {
  Tensor ramp = alpha * x + beta;
  // As with ReLU, no gradient passes at the ends of the ramp.
  return minimum(1, activation(Activation::Relu, ramp));
}

Tensor hardmax(Tensor x) {
  if (x.size() == 0)
    return x;
  Tensor first = toIndices(firstExtreme(Binary::Max, x, -1));
  return cast(equal(positionsAlong(x, -1), first), x.dtype());
}

} // namespace ingot
