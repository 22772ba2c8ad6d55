// Support vector machines, as LIBSVM stores and evaluates them.
//
// A classifier is one-vs-one: it has a decision for each pair of classes, in the order (0,1),
// (0,2),
// ..., (1,2), ..., which is positive where the first of the two wins.

#ifndef INGOT_COMPILER_FORMULAS_SUPPORTVECTORS_H
#define INGOT_COMPILER_FORMULAS_SUPPORTVECTORS_H

#include "dialect/Tensor.h"

namespace ingot {

struct SvmKernel {
  enum class Kind : uint8_t { Linear, Polynomial, Rbf, Sigmoid };

  Kind kind = Kind::Linear;
  double gamma = 0, offset = 0, degree = 0;
};

/// The kernel of each row of `x` with each row of `vectors`.
Tensor kernelMatrix(Tensor x, Tensor vectors, const SvmKernel &kernel);
/// The `[rows, pairs]` decisions, without their intercepts. The vectors are in the order of their
/// classes, of which each has its `counts`, and `coefficients` is `[classes - 1, vectors]`.
Tensor pairwiseDecisions(Tensor kernels, Tensor coefficients, Ints counts);
/// How many pairs each class wins.
Tensor countWins(Tensor decisions, int64_t classes);
/// Pairwise coupling (Wu, Lin and Weng's second method): the probability of each class, from those
/// that the first of each pair wins.
Tensor coupleProbabilities(Tensor pairwise, int64_t classes);

} // namespace ingot

#endif
