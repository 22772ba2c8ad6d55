// Products and convolutions whose axes may lie in any order, as XLA and StableHLO define them.

#ifndef INGOT_COMPILER_FORMULAS_GENERALPRODUCTS_H
#define INGOT_COMPILER_FORMULAS_GENERALPRODUCTS_H

#include "dialect/Tensor.h"

namespace ingot {

struct DotAxes {
  IntVector batch, contracted;
};

/// The result has the batch axes, then the other axes of `lhs`, then those of `rhs`.
Tensor dotGeneral(Tensor lhs, const DotAxes &lhsAxes, Tensor rhs, const DotAxes &rhsAxes);

struct GeneralConvolution {
  /// Where the axes `[batch, space..., channels]` are.
  IntVector inputAxes, outputAxes;
  /// Where the axes `[taps..., in, out]` are.
  IntVector filterAxes;
  /// Its sizes are not read, and its padding may be negative.
  Window window;
  /// How far apart the input's elements are put, with zeros between them.
  IntVector inputDilations;
  /// Each group of output channels has its own part of the input's channels, or of its batch.
  int64_t featureGroups = 1, batchGroups = 1;
};

Tensor convGeneral(Tensor x, Tensor filter, const GeneralConvolution &options);

} // namespace ingot

#endif
