#include "compiler/frontends/tensorflow/ops/StridedSlice.h"

namespace ingot {

static Position positionOf(Node &node, Tensor vector, int64_t index) {
  return Position::of(vector, index, node.finder);
}

StridedSlice stridedSliceOf(Node &node, Dims shape) {
  IntVector steps = node.integers(3, "strides");
  int64_t count = std::ssize(steps);
  Tensor begin = node.shaped(1, {count}, "begin"), end = node.shaped(2, {count}, "end");
  node.require(count <= 32, "has more slices than its masks have bits");
  uint64_t ellipsis = node.intAttr("ellipsis_mask", 0), newAxes = node.intAttr("new_axis_mask", 0);
  uint64_t shrunk = node.intAttr("shrink_axis_mask", 0);
  uint64_t openBegins = node.intAttr("begin_mask", 0), openEnds = node.intAttr("end_mask", 0);

  using Kind = Subscript::Kind;
  llvm::SmallVector<Subscript, 4> subscripts;
  for (int64_t index = 0; index < count && !node.failed(); ++index) {
    uint64_t bit = uint64_t{1} << index;
    auto unlessMasked = [&](uint64_t mask, Tensor vector) {
      return mask & bit ? std::nullopt : std::optional(positionOf(node, vector, index));
    };
    if (ellipsis & bit)
      subscripts.push_back({Kind::Ellipsis});
    else if (newAxes & bit)
      subscripts.push_back({Kind::NewAxis});
    else if (shrunk & bit)
      subscripts.push_back({Kind::Index, positionOf(node, begin, index)});
    else
      subscripts.push_back({Kind::Range, unlessMasked(openBegins, begin),
                            unlessMasked(openEnds, end), steps[index]});
  }
  return {node.builder, shape, subscripts};
}

} // namespace ingot
