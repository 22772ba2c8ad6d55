// Finds attention in primitives, however a graph spelt it: a product, pointwise ops, a softmax of
// the rows, and a product by that.

#ifndef INGOT_KERNELS_ATTENTION_H
#define INGOT_KERNELS_ATTENTION_H

#include "kernels/Emitter.h"

#include "llvm/ADT/SetVector.h"

namespace ingot {

/// A mask at or below `kHidden` gives a weight of zero in a row that has a logit above `kVisible`.
/// Only a score of 10^37 could make up the difference.
constexpr double kHidden = -0x1p126, kVisible = -0x1p100;

struct FusedAttention {
  /// The two products and the softmax's two reductions.
  static constexpr size_t kAnchors = 4;

  /// Nothing unless the float32 `product` takes such a softmax as its left operand, and nothing
  /// else needs any value from the scores to those weights.
  static std::optional<FusedAttention> endingIn(mlir::Operation *product);

  /// The logits before masks were added to them or chosen in their place. Null if there is no mask.
  mlir::Operation *findUnmasked() const;
  /// Halved this often, a row's powers add up to one at most, so that no sum of values overflows.
  int halvings() const {
    return static_cast<int>(llvm::Log2_64_Ceil(shapeOf(output->getOperand(0)).back().highest()));
  }
  /// The reshapes, and last the transpose, that move the output's rows as wholes, as when heads are
  /// put side by side. Empty unless nothing else uses the output.
  llvm::SmallVector<mlir::Operation *> findRowMoves() const;
  /// Stores part of a row, which is counted through all batches, from its sums of weighted values
  /// and its total weight.
  void finish(Emitter &emitter, const Index &row, const Index &column, Element sums,
              Element total) const;

  /// The rows whose result is zero, where a plain softmax gives NaN.
  enum class Zeroed : uint8_t { None, AllMinusInfinity, AnyNan };

  /// The products by the keys and by the values.
  mlir::Operation *scores = nullptr, *output = nullptr;
  /// The softmax's input. It wants the scores only at its own positions.
  mlir::Value logits;
  Zeroed zeroed = Zeroed::None;
  /// `scores`, and all that is computed from it on the way to `output`.
  llvm::SetVector<mlir::Operation *> inner;
};

} // namespace ingot

#endif
