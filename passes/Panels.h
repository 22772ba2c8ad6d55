// The right operand of a product, laid out as a `packed_matmul` reads it.

#ifndef INGOT_PASSES_PANELS_H
#define INGOT_PASSES_PANELS_H

#include "dialect/Tensor.h"

namespace ingot {

struct PanelShape {
  int64_t width;
  /// The depths that lie side by side. It divides the depth.
  int64_t group = 1;
};

/// `[batch..., depth, columns]` as `[batch..., panels, depth / group, width * group]`. Of a
/// `dequantize` the operands are packed, so what is narrow stays so.
Tensor packPanels(Tensor matrix, PanelShape shape);

} // namespace ingot

#endif
