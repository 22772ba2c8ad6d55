// A stable merge sort with a work-item for each element, in the order of `top_k`.
//
// An element's place in a sorted run is the number of those that outrank it. The first stage counts
// them in short runs. Each later one merges several runs, by a binary search in each. A run keeps
// only as many elements as are wanted in the end, so selecting a few is little more than one stage.

#ifndef INGOT_KERNELS_OPENCL_SORT_H
#define INGOT_KERNELS_OPENCL_SORT_H

#include "kernels/opencl/Kernel.h"

namespace ingot::opencl {

struct Sort {
  /// The integers that hold a position in a row.
  DType positionType() const { return Bounds{0, length}.fit32Bits() ? DType::I32 : DType::I64; }

  /// Is asked for each key many times.
  using Key = llvm::function_ref<Element(Stage &, const Index &row, const Index &position)>;
  using Ranked = llvm::function_ref<void(Stage &, const Index &row, const Index &rank, Element key,
                                         Element position)>;
  /// Adds stages, of which the last visits the `kept` largest keys of each row.
  void addStages(Kernel &kernel, Key key, Ranked visit) const;

  Dim rows, length, kept;
  DType keyType;
};

} // namespace ingot::opencl

#endif
