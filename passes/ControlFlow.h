// How values pass through `scf.if` and through loops of `Builder::loop`'s form.

#ifndef INGOT_PASSES_CONTROLFLOW_H
#define INGOT_PASSES_CONTROLFLOW_H

#include "dialect/Ops.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

inline bool isControl(mlir::Operation *op) {
  return mlir::isa<mlir::scf::IfOp, mlir::scf::WhileOp, mlir::scf::YieldOp, mlir::scf::ConditionOp>(
      op);
}

/// The values that a result or block argument of a conditional or a loop may stand for. A loop's
/// result and its body's argument both stand for the argument of its condition.
llvm::SmallVector<mlir::Value, 2> forwardedFrom(mlir::Value value);

/// The value that a use by a terminator or a loop passes on to, or two for `scf.condition`.
llvm::SmallVector<mlir::Value, 2> forwardedTo(mlir::OpOperand &use);

/// Replaces the uses of a carried value, in the loop and after it.
void replaceCarried(mlir::scf::WhileOp loop, unsigned index, mlir::Value replacement);

/// Whether the loop plainly carries a value round as it is.
bool isUnchanged(mlir::scf::WhileOp loop, unsigned index);

/// Lets whatever uses a carried value that never changes use the initial value instead.
void bypassUnchangedValues(mlir::scf::WhileOp loop);

/// Moves the tensor ops that `accept` takes in front of the loop, if it changes neither their
/// operands nor their sizes.
void hoistInvariants(mlir::scf::WhileOp loop, llvm::function_ref<bool(mlir::Operation *)> accept);

/// Whether it is the right operand of a `packed_matmul`, or what that is decoded from.
bool isPackedOperand(mlir::OpOperand &use);

/// Gives each block its own copies of the views and other free ops that it uses. Inside a kernel
/// they cost nothing, whereas a value from another block is in memory. Packed operands stay where
/// they are.
void localizeViews(mlir::ModuleOp module);

} // namespace ingot

#endif
