// Lists of axes and sizes, and tensors that line up with an axis.
//
//   x: [2,3,4]    otherAxes(x, {1}) = {0,2}    sizesAlong(x, {0,2}) = {2,4}
//                 positionsAlong(x, 1) = [[0],[1],[2]], which broadcasts to x

#ifndef INGOT_COMPILER_FORMULAS_AXES_H
#define INGOT_COMPILER_FORMULAS_AXES_H

#include "dialect/Tensor.h"

namespace ingot {

/// Some sizes, or one.
struct ShapePart {
  ShapePart(Dims sizes) : sizes(sizes) {}
  ShapePart(Shape sizes) : sizes(std::move(sizes)) {}
  ShapePart(Ints numbers) : sizes(numbers) {}
  ShapePart(const IntVector &numbers) : ShapePart(Ints(numbers)) {}
  ShapePart(const Dim &size) : sizes{size} {}
  template <std::integral T>
  ShapePart(T number) : sizes{Dim(number)} {}

  Shape sizes;
};

Shape joined(std::initializer_list<ShapePart> parts);
IntVector joinedAxes(std::initializer_list<Ints> parts);
/// The axes from `first` up to `last`.
IntVector axesBetween(int64_t first, int64_t last);
/// The axes of `x` that are not among `axes`, which must exist and differ.
IntVector otherAxes(Tensor x, Ints axes);
Shape sizesAlong(Tensor x, Ints axes);
/// Undoes a `transpose`: axis `i` becomes axis `permutation[i]`.
Tensor untranspose(Tensor x, Ints permutation);

/// The slice at `index` along an axis, without that axis.
Tensor sliceAt(Tensor x, int64_t axis, const Dim &index);
/// Joins tensors along a new axis.
Tensor stack(llvm::ArrayRef<Tensor> inputs, int64_t axis);
/// Each element's index along `axis` of `x`, in a shape that broadcasts to that of `x`.
Tensor positionsAlong(Tensor x, int64_t axis, DType dtype = DType::I64);
/// A vector in the shape that broadcasts along `axis` of `x`, whose size it must have.
Tensor alongAxis(Tensor vector, Tensor x, int64_t axis);

} // namespace ingot

#endif
