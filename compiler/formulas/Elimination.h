// Substitution, LU and Cholesky by loops that clear one column a round.
//
// A round updates the whole operand, so these suit small matrices, and the diagonal blocks and
// panels of large ones. The factorisations take their panel transposed, as `[batch..., width,
// height]`, which puts each column in whole vectors. All of them can be differentiated.

#ifndef INGOT_COMPILER_FORMULAS_ELIMINATION_H
#define INGOT_COMPILER_FORMULAS_ELIMINATION_H

#include "compiler/formulas/Triangles.h"

namespace ingot {

/// Solves `a x = b`, and reads only one triangle of `a`. `b` has the batch axes of the system.
Tensor substitute(Tensor a, Tensor b, Triangle triangle);

struct LuFactors {
  /// U, and below it L without its diagonal of ones.
  Tensor both;
  /// For each row, the `i32` place that it came from: `[batch..., 1, rows]`.
  Tensor order;
  /// Minus one after an odd number of row swaps, and otherwise one: `[batch..., 1, 1]`.
  Tensor parity;
};

enum class Pivoting : uint8_t { None, Partial };

/// Gaussian elimination. `both` is transposed like the panel.
/// Rows from `height` on are padding, and never a pivot.
LuFactors factorLuPanel(Tensor panel, Pivoting pivoting, const Dim &height);

/// The panel's columns of the lower factor, transposed like it. Only that triangle means anything.
/// A pivot that is not positive stays on the diagonal.
Tensor factorCholeskyPanel(Tensor panel);

} // namespace ingot

#endif
