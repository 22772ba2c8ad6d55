#include "compiler/formulas/Axes.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Shape joined(std::initializer_list<ShapePart> parts) {
  Shape shape;
  for (const ShapePart &part : parts)
    llvm::append_range(shape, part.sizes);
  return shape;
}

IntVector joinedAxes(std::initializer_list<Ints> parts) {
  IntVector axes;
  for (Ints part : parts)
    llvm::append_range(axes, part);
  return axes;
}

IntVector axesBetween(int64_t first, int64_t last) {
  return llvm::to_vector<6>(llvm::seq(first, std::max(first, last)));
}

IntVector otherAxes(Tensor x, Ints axes) {
  IntVector others = axesBetween(0, x.rank());
  llvm::erase_if(others, [&](int64_t axis) { return llvm::is_contained(axes, axis); });
  if (std::ssize(others) + std::ssize(axes) != x.rank())
    x.builder().fail("refers to an axis twice, or to one that " + toString(x.shape()) + " lacks");
  return others;
}

Shape sizesAlong(Tensor x, Ints axes) {
  return llvm::map_to_vector<6>(axes, [&](int64_t axis) { return x.dim(axis); });
}

Tensor untranspose(Tensor x, Ints permutation) {
  return transpose(x, llvm::map_to_vector<6>(llvm::seq(std::ssize(permutation)), [&](int64_t axis) {
                     return llvm::find(permutation, axis) - permutation.begin();
                   }));
}

Tensor sliceAt(Tensor x, int64_t axis, const Dim &index) {
  return squeeze(sliceAxis(x, axis, index, 1), axis);
}

Tensor stack(llvm::ArrayRef<Tensor> inputs, int64_t axis) {
  Tensors parts;
  for (Tensor input : inputs) {
    if (never(haveSameSizes(input.shape(), inputs.front().shape())))
      return input.builder().fail("cannot stack " + toString(inputs.front().shape()) + " with " +
                                  toString(input.shape()));
    parts.push_back(expandDims(input, axis));
  }
  return concat(parts, axis);
}

Tensor positionsAlong(Tensor x, int64_t axis, DType dtype) {
  return alongAxis(x.builder().iota(dtype, x.dim(axis), 0), x, axis);
}

Tensor alongAxis(Tensor vector, Tensor x, int64_t axis) {
  vector = conform(vector, x.dim(axis));
  if (vector.shape() != Dims(x.dim(axis)))
    return x.builder().fail("needs a vector of " + toString(x.dim(axis)) + " to go with " +
                            toString(x.shape()) + ", not " + toString(vector.shape()));
  Shape shape(std::max<int64_t>(x.rank() - x.axis(axis), 1), 1);
  shape.front() = vector.size();
  return reshape(vector, shape);
}

} // namespace ingot
