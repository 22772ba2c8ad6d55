// Random views, which put the kernels' index arithmetic to the test.

#ifndef INGOT_TEST_MISCOMPILES_VIEWS_H
#define INGOT_TEST_MISCOMPILES_VIEWS_H

#include "dialect/Tensor.h"
#include "test/support/Dice.h"

namespace ingot {

/// `count` sizes that have the product of `shape`.
Shape refactor(Dice &dice, Dims shape, int64_t count);
/// A shape with many small factors, and between a twentieth of `maxSize` elements and all of them.
Shape compositeShape(Dice &dice, int64_t maxSize);
/// A size that is never more than `size`.
Dim anyPartOf(Dice &dice, const Dim &size);

Tensor anyTranspose(Dice &dice, Tensor x);
/// Evenly spaced elements along one axis, forwards or backwards.
Tensor anySlice(Dice &dice, Tensor x);
/// Cuts or pads one axis to a multiple of a number, and splits it in two.
Tensor anySplit(Dice &dice, Tensor x);
/// Up to 16 views, mostly reshapes that cut across the axes of the transposes between them.
Tensor chainOfViews(Dice &dice, Tensor x);

} // namespace ingot

#endif
