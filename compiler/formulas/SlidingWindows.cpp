#include "compiler/formulas/SlidingWindows.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Limits.h"

namespace ingot {

Window unpaddedWindow(Builder &builder, Ints sizes, Ints strides, Ints dilations) {
  auto isValid = [](int64_t value) { return value >= 1 && value <= kMaxTableSize; };
  if (!llvm::all_of(joinedAxes({sizes, strides, dilations}), isValid))
    builder.fail("needs a positive window size, stride and dilation");
  Shape none(sizes.size(), 0);
  return {IntVector(sizes), IntVector(strides), IntVector(dilations), none, none};
}

Dim paddingBefore(const Dim &total, OddPadding odd) {
  return odd == OddPadding::AtEnd ? total / 2 : ceilDiv(total, 2);
}

Window withSamePadding(Window window, Dims space, OddPadding odd) {
  for (int64_t axis : llvm::seq(window.rank())) {
    const Dim &size = space[axis];
    Dim count = ceilDiv(size, window.strides[axis]);
    Dim total = maximum((count - 1) * window.strides[axis] + window.span(axis) - size, 0);
    window.low[axis] = paddingBefore(total, odd);
    // Any total from this one up to `span - 1` gives the same positions. The last is a number, so
    // they stay the formula `count`, and only the start depends on the call.
    window.high[axis] = (total.isFixed() ? total : window.span(axis) - 1) - window.low[axis];
  }
  return window;
}

Window withPartialWindows(Window window, Dims space) {
  for (int64_t axis : llvm::seq(window.rank())) {
    int64_t stride = window.strides[axis], span = window.span(axis);
    Dim &high = window.high[axis];
    Dim most = minimum(high + stride - 1, span - 1);
    // Padding that no window reaches would only slow the kernel down.
    Dim unread = (space[axis] + window.low[axis] + most - span) % stride;
    high = maximum(high, unread.isFixed() ? most - unread : most);
  }
  return window;
}

} // namespace ingot
