#ifndef INGOT_PASSES_DIFFERENTIATE_GRADIENTS_H
#define INGOT_PASSES_DIFFERENTIATE_GRADIENTS_H

#include "dialect/Tensor.h"

namespace ingot {

/// The gradient of each value so far, as the sum of what its users have passed back.
class Gradients {
public:
  explicit Gradients(Builder &builder) : builder(builder) {}

  bool has(mlir::Value value) const { return sums.contains(value); }
  /// Zeros if nothing was passed back.
  Tensor get(mlir::Value value);
  void set(mlir::Value value, Tensor gradient) { sums[value] = {gradient, {}}; }
  void add(mlir::Value value, Tensor gradient);
  /// Passes `seed` back through a slice. The parts of a split are joined, not padded and added.
  void addSlice(SliceOp op, Tensor seed);
  /// Follows a value to its replacement.
  void rename(mlir::Value from, mlir::Value to);

private:
  struct Part {
    SliceOp op;
    Tensor seed;
  };
  struct Sum {
    Tensor total;
    llvm::SmallVector<Part, 0> parts;
  };

  /// Takes parts that lie side by side along one axis out of `parts`, and gives their gradient.
  Tensor joinNeighbours(Tensor whole, llvm::SmallVectorImpl<Part> &parts);

  Builder &builder;
  llvm::DenseMap<mlir::Value, Sum> sums;
};

} // namespace ingot

#endif
