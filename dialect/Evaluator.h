// The meaning of the ops, as plain loops. It folds constants, and is the tests' oracle.

#ifndef INGOT_DIALECT_EVALUATOR_H
#define INGOT_DIALECT_EVALUATOR_H

#include "dialect/Ops.h"

#include "llvm/ADT/DenseMap.h"

namespace ingot {

/// Whether `evaluate` takes the op: a `TensorOp` of fixed sizes that is not `NotEvaluable`.
bool canEvaluate(mlir::Operation *op);

/// The result of one op. It may share the elements of a constant or an operand.
Array evaluate(mlir::Operation *op, llvm::ArrayRef<Array> operands);

/// Roughly how many elements `evaluate` handles.
double evaluationCost(mlir::Operation *op);

/// Where a block starts when it is asked to start at the scalar `start`, and can move up to `room`.
int64_t clampedStart(const Array &start, int64_t room);

/// Finds the values that follow from constants alone, without changing the IR. It remembers its
/// answers by value, so it must not outlive any op that it was asked about.
class ConstantFinder {
public:
  /// Nothing if the value depends on an argument or a branch, or is too large to be worth finding.
  std::optional<Array> find(mlir::Value value);

private:
  bool isWorthFinding(mlir::Operation *op) const;

  llvm::DenseMap<mlir::Value, std::optional<Array>> known;
  int64_t keptBytes = 0;
};

} // namespace ingot

#endif
