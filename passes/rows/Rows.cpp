#include "passes/rows/Rows.h"

using namespace mlir;

namespace ingot::rows {

Rows join(const Rows &a, const Rows &b, Operation *op) {
  if (a.mixer || b.mixer)
    return a.isLost() || (a.mixer && !b.isLost()) ? a : b;
  if (!a.axis || !b.axis)
    return a.axis ? a : b;
  if (a.axis != b.axis || (a.inner != 0 && b.inner != 0 && a.inner != b.inner))
    return Rows::mixedBy(op);
  return a.inner == 0 ? b : a;
}

bool Facts::countsRows(const Dim &size) const {
  return claim == Claim::AsIfAlone && llvm::is_contained(namesIn(size), batch);
}

Rows Facts::ofShape(Dims shape, Operation *op) const {
  Rows rows;
  for (auto [axis, size] : llvm::enumerate(shape)) {
    if (!countsRows(size))
      continue;
    if (rows.axis || !divides(batch, size) || countsRows(size / batch))
      return Rows::mixedBy(op);
    rows.axis = axis;
  }
  return rows;
}

SmallVector<Rows, 2> Facts::layoutsOf(Value value) const {
  Rows rows = of(value);
  if (rows.axis && rows.inner != 0)
    return {rows};
  Rows shaped = ofShape(shapeOf(value), value.getParentBlock()->getParentOp());
  if (rows.isLost() || shaped.mixer)
    return {};
  SmallVector<Rows, 2> layouts;
  if (map && !shaped.axis)
    layouts.emplace_back();
  for (auto [axis, size] : llvm::enumerate(shapeOf(value))) {
    if (size == 0 || !divides(batch, size))
      continue;
    layouts.push_back({axis, size / batch});
    if (size != batch)
      layouts.push_back({axis, 1});
  }
  return layouts;
}

} // namespace ingot::rows
