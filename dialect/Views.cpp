// Where views and windows find their elements.

#include "dialect/Ops.h"

namespace ingot {

Layout ReshapeOp::getLayout() { return {0, rowMajorStrides(shapeOf(getResult()))}; }

Layout BroadcastOp::getLayout() {
  Ints from = shapeOf(getInput());
  Shape strides(rankOf(getResult()) - from.size(), 0);
  for (auto [size, stride] : llvm::zip(from, rowMajorStrides(from)))
    strides.push_back(size == 1 ? 0 : stride);
  return {0, strides};
}

Layout TransposeOp::getLayout() {
  Shape source = rowMajorStrides(shapeOf(getInput())), strides;
  for (int64_t axis : getPermutation())
    strides.push_back(source[axis]);
  return {0, strides};
}

Layout SliceOp::getLayout() {
  Layout layout{0, rowMajorStrides(shapeOf(getInput()))};
  for (auto [stride, start, step] : llvm::zip(layout.strides, getStarts(), getSteps())) {
    layout.offset += start * stride;
    stride *= step;
  }
  return layout;
}

Layout WindowsOp::getLayout() {
  Shape source = rowMajorStrides(shapeOf(getInput())), strides = {source.front()};
  for (Ints steps : {getStrides(), getDilations()})
    for (auto [axis, step] : llvm::enumerate(steps))
      strides.push_back(step * source[axis + 1]);
  strides.push_back(1);
  return {0, strides};
}

Shape Window::positions(Ints space) const {
  Shape counts;
  for (int64_t axis : llvm::seq(rank())) {
    int64_t room = space[axis] + low[axis] + high[axis] - span(axis);
    counts.push_back(room < 0 ? 0 : room / strides[axis] + 1);
  }
  return counts;
}

Window ConvOp::getWindow() {
  return {Shape(shapeOf(getFilter()).drop_back(2)), Shape(getStrides()), Shape(getDilations()),
          Shape(getLow()), Shape(getHigh())};
}

int64_t ConvOp::getGroups() { return shapeOf(getInput()).back() / shapeOf(getFilter()).end()[-2]; }

Window PoolOp::getWindow() {
  return {Shape(getSizes()), Shape(getStrides()), Shape(getSizes().size(), 1), Shape(getLow()),
          Shape(getHigh())};
}

} // namespace ingot
