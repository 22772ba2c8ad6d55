// The formulas of a library's sizes, as a table of operations. codegen/Formulas.cpp writes it.

#ifndef INGOT_RUNTIME_FORMULA_H
#define INGOT_RUNTIME_FORMULA_H

#include <stdint.h>

/// The index of a formula's last operation. The first in the table is the number zero.
typedef uint64_t Formula;

enum OperationKind {
  /// `lhs` is the number.
  OperationNumber,
  /// `lhs` is an index into the sizes that the formula is evaluated at.
  OperationSize,
  /// Of these, both operands are formulas.
  OperationAdd,
  OperationMultiply,
  OperationDivide,
  OperationMaximum,
};

struct SizeOperation {
  int64_t kind, lhs, rhs;
};

#endif
