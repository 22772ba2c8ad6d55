// Reductions and sorts by any function, as XLA and StableHLO define them.
//
// A reduction by a function that is no plain combiner is a tree, and a sort is a network.

#ifndef INGOT_COMPILER_FORMULAS_GENERALREDUCTIONS_H
#define INGOT_COMPILER_FORMULAS_GENERALREDUCTIONS_H

#include "compiler/formulas/ScalarFunction.h"

namespace ingot {

/// Reduces tensors of one shape together, and removes `axes`. `combine` must be associative. It
/// takes an element of each tensor, and then a later element of each.
Tensors reduceBy(const ScalarFunction &combine, llvm::ArrayRef<Tensor> inputs,
                 llvm::ArrayRef<Tensor> initial, Ints axes);

/// Reduces each position of a window that has an entry for every axis of `x`, and whose padding may
/// be negative. The elements of `x` are first put `inputDilations` apart.
Tensor reduceWindow(const ScalarFunction &combine, Tensor x, Tensor initial, const Window &window,
                    Ints inputDilations);

/// Picks an element of `x` in each position of such a window, and there combines the position's
/// element of `source` with `initial`. `prefers` says whether an element beats a later one.
Tensor selectAndScatter(const ScalarFunction &prefers, Binary combiner, Tensor x, Tensor source,
                        Tensor initial, const Window &window);

/// Sorts tensors of one shape together, and stably. `precedes` takes two elements of the first
/// tensor, then the same two of the next, and so on.
Tensors sortBy(llvm::function_ref<Tensor(llvm::ArrayRef<Tensor>)> precedes,
               llvm::ArrayRef<Tensor> inputs, int64_t axis);

/// Integers that are in IEEE's total order of the floats, where -0 comes before 0, and NaNs lie
/// beyond the infinity of their sign. Anything but floats stays as it is.
Tensor totalOrderKey(Tensor x);

} // namespace ingot

#endif
