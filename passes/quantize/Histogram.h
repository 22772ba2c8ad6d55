// How often an activation takes which values, and the range of levels that suits those.
//
// A bin is the leading bits of a float32 whose magnitude is rounded up: its sign, its exponent and
// a few digits. So one pass counts values of any size, and 0, 1 and 6 are the ends of their bins.

#ifndef INGOT_PASSES_QUANTIZE_HISTOGRAM_H
#define INGOT_PASSES_QUANTIZE_HISTOGRAM_H

#include "dialect/Tensor.h"
#include "passes/quantize/Plan.h"

namespace ingot {

class Histogram {
public:
  /// Builds the ops that count the elements of `x` in one call.
  static Tensor count(Tensor x);

  /// Takes a result of those ops.
  void add(const Array &more);
  /// The range with the least squared error, from clipping and from rounding. Nothing if one range
  /// cannot serve: if outliers would leave the usual values few levels, or none was finite or not
  /// 0.
  std::optional<ActivationRange> chooseRange() const;

private:
  std::vector<double> counts;
};

} // namespace ingot

#endif
