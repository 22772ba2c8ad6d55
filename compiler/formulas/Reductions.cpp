#include "compiler/formulas/Reductions.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensor euclideanNorm(Tensor x, Ints axes) {
  Tensor squares = sum(square(x), axes);
  return surrogate(sqrt(squares), sqrt(select(equal(squares, 0), 1, squares)));
}

Tensor logSumExp(Tensor x, Ints axes) {
  Tensor largest = stopGradient(reduce(Binary::Max, x, axes));
  Tensor shift = select(isFinite(largest), largest, 0);
  return log(sum(exp(x - shift), axes)) + shift;
}

} // namespace ingot
