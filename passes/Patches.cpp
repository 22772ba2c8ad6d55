#include "passes/Patches.h"

namespace ingot {

Tensor patchesOf(Tensor x, const Window &window, int64_t groups, Operand padding) {
  Tensor patches = windows(x, window, std::move(padding));
  Dim taps = product(window.sizes), in = x.dim(-1) / groups;
  Dim pixels = product(patches.shape().take_front(window.rank() + 1));
  if (groups == 1)
    return reshape(patches, {pixels, taps * in});
  patches = transpose(reshape(patches, {pixels, taps, groups, in}), {2, 0, 1, 3});
  return reshape(patches, {groups, pixels, taps * in});
}

Tensor filterMatrixOf(Tensor filter, int64_t groups) {
  Dim depth = product(filter.shape().drop_back()), out = filter.dim(-1) / groups;
  if (groups == 1)
    return reshape(filter, {depth, out});
  return transpose(reshape(filter, {depth, groups, out}), {1, 0, 2});
}

Tensor imageOf(Tensor product, Dims shape) {
  return reshape(product.rank() == 2 ? product : transpose(product, {1, 0, 2}), shape);
}

bool isDepthwise(ConvOp op) { return shapeOf(op.getFilter()).end()[-2] == 1 && op.getGroups() > 1; }

} // namespace ingot
