// The order in which a tensor's elements lie in memory.
//
// An order knows nothing of the tensor's axes, so it passes through any reshape. A `[2,8,5,5]`
// whose channels come last in memory has the factors `[2,8,25]` and the permutation `[0,2,1]`, and
// so has its reshape to `[2,4,50]`.

#ifndef INGOT_PASSES_LAYOUT_ORDER_H
#define INGOT_PASSES_LAYOUT_ORDER_H

#include "dialect/Tensor.h"

namespace ingot::layout {

/// An axis, or one of the factors that it is split into.
struct Factor {
  int64_t axis;
  /// Of two factors of one axis, the one that varies faster has the higher.
  int64_t position;
  Dim size;
};
using Factors = llvm::SmallVector<Factor, 6>;

class Order {
public:
  /// Row-major.
  Order() = default;
  /// That of a tensor with `factors` for its axes in memory, from the outermost inwards.
  explicit Order(llvm::ArrayRef<Factor> factors);

  bool operator==(const Order &) const = default;
  bool isRowMajor() const { return sizes.empty(); }
  /// How many elements in a row are neighbours in row-major order too, if this is another order.
  Dim runLength() const;

  /// The axes of `shape` as they lie in memory, from the outermost inwards and without those of
  /// size one. Nothing if their sizes and this order's do not divide each other.
  std::optional<Factors> split(Dims shape) const;
  /// This order, of a tensor that is the memory of one in `base`. Nothing if no one transpose does.
  std::optional<Order> relativeTo(const Order &base) const;

  /// Moves the elements of `memory` from this order into `wanted`, leaving its shape open.
  Tensor convert(Tensor memory, const Order &wanted) const;

private:
  Tensor store(Tensor x) const;
  Order inverse() const;

  /// Memory holds `transpose(reshape(x, sizes), permutation)`. No size is one and no two sizes stay
  /// neighbours, so equal orders have equal members.
  Shape sizes;
  IntVector permutation;
};

} // namespace ingot::layout

#endif
