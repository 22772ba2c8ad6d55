// The traits that Traits.td gives to ops.

#ifndef INGOT_DIALECT_TRAITS_H
#define INGOT_DIALECT_TRAITS_H

#include "mlir/IR/OpDefinition.h"

namespace ingot {
namespace trait {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class's name.
#define INGOT_TRAIT(Name)                                                                          \
  template <typename Op>                                                                           \
  class Name : public mlir::OpTrait::TraitBase<Op, Name> {}
// NOLINTEND(bugprone-macro-parentheses)

/// Each element of the result depends only on the operands' elements at the same position.
INGOT_TRAIT(Pointwise);
/// The result is cheap to compute and larger than what it is made from, so it is not worth storing.
INGOT_TRAIT(Generator);
/// It widens numbers that are stored narrow, which each kernel that reads them does for itself.
INGOT_TRAIT(Decodes);
/// It stands for primitives, and lasts only until gradients have been generated.
INGOT_TRAIT(Composite);
/// Its elements are those of its first operand. It differs only in its derivative.
INGOT_TRAIT(ForwardsValue);
/// Its result follows from its operand's type, whatever the elements are.
INGOT_TRAIT(ReadsOnlyType);
/// It asks for a derivative, and `differentiate` replaces it by the ops that compute that.
INGOT_TRAIT(Request);
/// It says how a graph runs, so only the passes that lower a graph make it.
INGOT_TRAIT(Scheduling);
/// The evaluator does not take it.
INGOT_TRAIT(NotEvaluable);
/// Each result combines many terms, and so needs a wide accumulator.
INGOT_TRAIT(Accumulates);
/// The terms are products of its two operands, as in a GEMM or a convolution.
INGOT_TRAIT(Contraction);
/// Its schedules hand each result to the emitter, so pointwise ops can follow in the same kernel.
INGOT_TRAIT(TakesEpilogue);
/// Its kernel writes into the buffer of its first operand.
INGOT_TRAIT(UpdatesInPlace);

#undef INGOT_TRAIT

} // namespace trait

inline bool isPointwise(mlir::Operation *op) { return op->hasTrait<trait::Pointwise>(); }
inline bool isContraction(mlir::Operation *op) { return op->hasTrait<trait::Contraction>(); }
inline bool accumulates(mlir::Operation *op) { return op->hasTrait<trait::Accumulates>(); }
inline bool updatesInPlace(mlir::Operation *op) { return op->hasTrait<trait::UpdatesInPlace>(); }
inline bool forwardsValue(mlir::Operation *op) { return op->hasTrait<trait::ForwardsValue>(); }

} // namespace ingot

#endif
