// Where views and windows find their elements.

#include "dialect/Ops.h"

namespace ingot {

ViewLayout ReshapeOp::getLayout() { return {0, rowMajorStrides(shapeOf(getResult()))}; }

ViewLayout BroadcastOp::getLayout() {
  Dims from = shapeOf(getInput());
  Shape strides(rankOf(getResult()) - from.size(), 0);
  for (auto [size, stride] : llvm::zip(from, rowMajorStrides(from)))
    strides.push_back(size == 1 ? Dim() : stride);
  return {0, strides};
}

ViewLayout TransposeOp::getLayout() {
  Shape source = rowMajorStrides(shapeOf(getInput())), strides;
  for (int64_t axis : getPermutation())
    strides.push_back(source[axis]);
  return {0, strides};
}

ViewLayout SliceOp::getLayout() {
  ViewLayout layout{0, rowMajorStrides(shapeOf(getInput()))};
  for (auto [stride, start, step] : llvm::zip(layout.strides, getStarts(), getSteps())) {
    layout.offset += start * stride;
    stride *= step;
  }
  return layout;
}

std::pair<Dim, Dim> endsOfSlice(const Dim &start, const Dim &count, int64_t step) {
  Dim last = start + (count - 1) * step;
  return step < 0 ? std::pair(last, start) : std::pair(start, last);
}

std::string describeBadSlice(const Dim &start, const Dim &count, const Dim &size) {
  return "cannot take " + toString(count) + " elements from position " + toString(start) +
         " of an axis of size " + toString(size);
}

ViewLayout WindowsOp::getLayout() {
  Shape source = rowMajorStrides(shapeOf(getInput())), strides = {source.front()};
  for (Ints steps : {getStrides(), getDilations()})
    for (auto [axis, step] : llvm::enumerate(steps))
      strides.push_back(step * source[axis + 1]);
  strides.push_back(1);
  return {0, strides};
}

Shape Window::positions(Dims space) const {
  Shape counts;
  for (int64_t axis : llvm::seq(rank())) {
    Dim room = space[axis] + low[axis] + high[axis] - span(axis);
    counts.push_back(maximum(room / strides[axis] + 1, 0));
  }
  return counts;
}

Window ConvOp::getWindow() {
  return {IntVector(fixedShapeOf(getFilter()).drop_back(2)), IntVector(getStrides()),
          IntVector(getDilations()), getLow(), getHigh()};
}

int64_t ConvOp::getGroups() {
  return shapeOf(getInput()).back().value() / fixedShapeOf(getFilter()).end()[-2];
}

Window PoolOp::getWindow() {
  return {IntVector(getSizes()), IntVector(getStrides()), IntVector(getSizes().size(), 1), getLow(),
          getHigh()};
}

} // namespace ingot
