#include "test/miscompiles/Views.h"

namespace ingot {

Shape refactor(Dice &dice, Dims shape, int64_t count) {
  Shape factors(count, 1);
  for (Dim size : shape) {
    Shape divisors = namesIn(size);
    divisors.append({2, 3, 5, 7, 13});
    for (const Dim &divisor : divisors)
      for (; size != 0 && divides(divisor, size); size /= divisor)
        factors[dice.between(0, count - 1)] *= divisor;
    factors[dice.between(0, count - 1)] *= size;
  }
  return factors;
}

Shape compositeShape(Dice &dice, int64_t maxSize) {
  int64_t size = 1;
  for (int64_t least = dice.between(maxSize / 20, maxSize / 7); size < least;)
    size *= dice.oneOf({2, 2, 2, 2, 3, 3, 5, 7});
  return refactor(dice, {size}, dice.between(2, 5));
}

Dim anyPartOf(Dice &dice, const Dim &size) {
  if (size.isFixed() || dice.oneIn(2))
    return minimum(size, dice.between(1, std::max<int64_t>(size.highest(), 1)));
  return dice.oneIn(2) ? (size + dice.between(0, 1)) / 2 : maximum(size - dice.between(1, 3), 0);
}

Tensor anyTranspose(Dice &dice, Tensor x) {
  IntVector permutation = llvm::to_vector<6>(llvm::seq(x.rank()));
  llvm::shuffle(permutation.begin(), permutation.end(), dice.random);
  return transpose(x, permutation);
}

Tensor anySlice(Dice &dice, Tensor x) {
  if (x.rank() == 0 || x.size() == 0)
    return x;
  int64_t axis = dice.between(0, x.rank() - 1), step = dice.oneOf({1, 1, 1, 2, 3, -1, -2});
  Dim size = x.dim(axis), skipped = minimum(size, dice.between(0, size.highest() / 3));
  if (!size.isFixed() && !dice.oneIn(3))
    skipped = dice.oneOf<Dim>({0, 0, minimum(size, 1), size / 3});
  Dim most = ceilDiv(size - skipped, std::abs(step));
  Dim count = most.isFixed()  ? dice.between((most.value() + 1) / 2, most.value())
              : dice.oneIn(3) ? anyPartOf(dice, most)
                              : most;
  return sliceAxis(x, axis, step > 0 ? skipped : size - 1 - skipped, count, step);
}

Tensor anySplit(Dice &dice, Tensor x) {
  int64_t axis = dice.between(0, x.rank() - 1), block = dice.oneOf({2, 3, 4, 8});
  Dim size = x.dim(axis), count = dice.oneIn(2) ? size / block : ceilDiv(size, block);
  Shape shape(x.shape());
  shape[axis] = count;
  shape.insert(shape.begin() + axis + dice.between(0, 1), block);
  return reshape(padAxis(x, 1, axis, 0, count * block - size), shape);
}

/// Every `columns + 1`th element, as on a matrix's diagonal: a stride that no axis shares.
static Tensor diagonalOf(Tensor x) {
  int64_t step = x.dim(-1).highest() + 1;
  return sliceAxis(reshape(x, x.size()), 0, 0, ceilDiv(x.size(), step), step);
}

static Tensor anyRareView(Dice &dice, Tensor x) {
  int64_t axis = dice.between(0, x.rank() - 1);
  if (dice.oneIn(8))
    return diagonalOf(x);
  if (dice.oneIn(3))
    return reverse(x, axis);
  // Cutting the axis back keeps the tensor's size, and so its factors.
  int64_t shift = dice.between(1, 3);
  return dice.oneIn(2) ? anySlice(dice, x)
                       : sliceAxis(padAxis(x, 1, axis, shift, 0), axis, 0, x.dim(axis));
}

Tensor chainOfViews(Dice &dice, Tensor x) {
  for (int64_t pairs = dice.oneOf({1, 2, 2, 3, 4, 8}); pairs > 0 && x.size() != 0; --pairs) {
    x = anyTranspose(dice, reshape(x, refactor(dice, x.shape(), dice.between(2, 5))));
    if (dice.oneIn(4))
      x = anyRareView(dice, x);
  }
  return x;
}

} // namespace ingot
