// Operands that are attributes in the early versions of an op, and inputs in the later ones.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_OPERANDS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_OPERANDS_H

#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

/// A list that is known at compile time. One that is left out is empty.
inline IntVector integersOf(Node &node, int64_t index, llvm::StringRef name) {
  return node.hasInput(index) ? node.integers(index, name) : node.intsAttr(name);
}

/// A list that may follow from sizes or from data, as a vector. One that is left out is empty.
inline Tensor listOf(Node &node, int64_t index, llvm::StringRef name) {
  return node.hasInput(index) ? node.input(index, 1, name)
                              : node.builder.integers(DType::I64, node.intsAttr(name));
}

/// Axes of `x`, counted from the start. None may come twice.
inline IntVector distinctAxes(Tensor x, Ints axes) {
  if (sortedAxes(x, axes).size() != axes.size())
    x.builder().fail("refers to an axis twice");
  return x.builder().failed()
             ? IntVector()
             : llvm::map_to_vector<6>(axes, [&](int64_t axis) { return x.axis(axis); });
}

/// `x`, as a constant if it is one at all sizes, as the number of channels in a shape is. Any op
/// can then be evaluated on it, and not only those that a `SizeFinder` knows.
inline Tensor foldedSizes(Node &node, Tensor x) {
  std::optional<Shape> known = x.dtype() == DType::I64 ? node.finder.find(x.value()) : std::nullopt;
  if (!known || !areFixed(*known))
    return x;
  return node.builder.constant(Array::fromInts(DType::I64, valuesOf(x.shape()), valuesOf(*known)));
}

} // namespace ingot::onnx

#endif
