#ifndef INGOT_PASSES_DIFFERENTIATE_REVERSE_H
#define INGOT_PASSES_DIFFERENTIATE_REVERSE_H

#include "passes/differentiate/Gradients.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/DenseSet.h"

namespace ingot {

/// Builds the ops that pass gradients back through a function, at the builder's position.
class Reverse {
public:
  /// Only `active` values get gradients. A loop with no known bound gets `maxIterations`.
  Reverse(Builder &builder, llvm::DenseSet<mlir::Value> active, int64_t maxIterations)
      : builder(builder), active(std::move(active)), maxIterations(maxIterations) {}

  /// Passes gradients back through `ops`, last first. A loop among them is replaced by one that
  /// also records what its gradient needs.
  void sweep(llvm::ArrayRef<mlir::Operation *> ops, Gradients &gradients);

private:
  /// A value of a loop's body, and what stands for its recording until the tape exists.
  struct Recording {
    mlir::Value value;
    mlir::Operation *standIn;
  };

  void passBack(mlir::Operation *op, Gradients &gradients);
  void passBack(CustomGradientOp op, Gradients &gradients);
  void passBack(NoDerivativeOp op, Gradients &gradients);
  void passBack(mlir::scf::IfOp op, Gradients &gradients);
  void passBack(mlir::scf::WhileOp loop, Gradients &gradients);

  /// Computes `block` again without its checks and prints, and passes `seeds` of its results at
  /// `positions` back through that copy, which defines the same sizes again. `totals` are the
  /// gradients of `targets` so far; the new ones are returned.
  Tensors replay(mlir::Block &block, mlir::IRMapping &copies, llvm::ArrayRef<unsigned> positions,
                 llvm::ArrayRef<Tensor> seeds, llvm::ArrayRef<mlir::Value> targets,
                 llvm::ArrayRef<Tensor> totals);
  void record(mlir::scf::WhileOp loop, mlir::scf::WhileOp reversed,
              llvm::ArrayRef<Recording> recordings, Tensor trip, Gradients &gradients);
  mlir::scf::WhileOp carryMore(mlir::scf::WhileOp loop, llvm::ArrayRef<Tensor> initial,
                               llvm::function_ref<Tensors(llvm::ArrayRef<Tensor>)> next,
                               Gradients &gradients);

  llvm::SmallVector<mlir::Value> activeCaptures(mlir::Region &region) const;
  void copyActivity(mlir::Value from, mlir::Value to);

  Builder &builder;
  llvm::DenseSet<mlir::Value> active;
  int64_t maxIterations;
};

} // namespace ingot

#endif
