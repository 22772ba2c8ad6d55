// Losses that compare a model's output with labels. Each is a mean over the whole batch.

#ifndef INGOT_COMPILER_FORMULAS_LOSSES_H
#define INGOT_COMPILER_FORMULAS_LOSSES_H

#include "dialect/Tensor.h"
#include "dialect/Training.h"

namespace ingot {

/// The mean of all elements, as a scalar.
Tensor meanOfAll(Tensor x);

/// If `output` is the result of a softmax, or for a binary cross-entropy of a sigmoid, that op's
/// input. Else `output` itself is taken as logits.
mlir::Value findLogits(Loss loss, mlir::Value output);

Tensor compareWithLabels(Loss loss, Tensor output, Tensor labels);

} // namespace ingot

#endif
