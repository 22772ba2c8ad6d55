// The instructions that multiply narrow integers and add the products to 32-bit sums. None that is
// listed here may saturate or round.

#ifndef INGOT_KERNELS_CPU_DOT_H
#define INGOT_KERNELS_CPU_DOT_H

#include "dialect/Target.h"
#include "kernels/Element.h"

namespace ingot {

struct Dot {
  /// The operands have `group` lanes for each lane of the sums.
  using Add = Element (*)(Element sums, Element left, Element right);

  DType left, right;
  /// The neighbouring depths that one lane takes in a step.
  int64_t group;
  /// Null if the instructions that any processor has will do.
  Add instruction = nullptr;
  /// The registers that it needs beside its operands.
  int64_t temporaries = 0;
  /// It adds two products in 16 bits, so it needs weights for which that cannot saturate.
  bool needsSmallPairs = false;
  /// It adds to one sum in a general register, however long the processor's vectors are.
  bool hasScalarSums = false;

  /// Whether a depth should be lengthened to whole groups. Long ones would waste too much.
  bool isWorthPadding() const { return group <= 4; }

  /// `sums` with the products of each group added.
  Element add(Element sums, Element lhs, Element rhs) const;
};

/// The fastest first. The last takes `i16` on both sides.
llvm::SmallVector<Dot> dotsOf(const Target &target);
/// The fastest that takes these types and `suits`.
std::optional<Dot> findDot(const Target &target, DType left, DType right,
                           llvm::function_ref<bool(const Dot &)> suits);
/// The depths that a product keeps side by side in its right operand.
inline int64_t depthsInLane(mlir::Operation *product) {
  auto packed = mlir::dyn_cast<PackedMatMulOp>(product);
  return packed ? packed.groupSize() : 1;
}
/// Nothing unless the op is a product of integers that are narrower than its result.
std::optional<Dot> dotOf(const Target &target, mlir::Operation *op);

} // namespace ingot

#endif
