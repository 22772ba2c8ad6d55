// Rounds the inputs of layers to 8 bits. Each function gives the `dequantize` of those levels.

#ifndef INGOT_PASSES_QUANTIZE_ACTIVATIONS_H
#define INGOT_PASSES_QUANTIZE_ACTIVATIONS_H

#include "dialect/Tensor.h"
#include "passes/quantize/Plan.h"

#include "llvm/ADT/MapVector.h"

namespace ingot {

/// Dynamic quantisation: each call finds a scale for each slice along `axes`. Those must not
/// include the batch, so that no row of it depends on another.
Tensor quantizeInEachCall(Tensor x, Ints axes);

/// Static quantisation, with calibrated ranges. A tensor is rounded where it is computed, in that
/// kernel's epilogue, and the ops from there to a layer that only move or pick elements work on
/// bytes:
///
///     conv -> relu -> quantize -> max pool -> concat -> dequantize -> conv
class StaticActivations {
public:
  /// Has inputs that come from the same tensors agree on one range, so that those are stored once.
  explicit StaticActivations(llvm::MapVector<mlir::Value, ActivationRange> inputs);

  /// `x` is one of the inputs. The result is float32.
  Tensor quantize(Tensor x);
  /// Lets the sums of a tensor that `x` is made of, such as a residual connection's, read its
  /// levels too. Then the tensor is never stored in float.
  void shareWithSums(Tensor x);

private:
  using Key = std::tuple<mlir::Value, uint64_t, uint64_t>;

  Tensor levelsOf(Tensor x, ActivationRange range);
  void share(Tensor x, ActivationRange range);

  llvm::MapVector<mlir::Value, ActivationRange> ranges;
  llvm::DenseMap<Key, mlir::Value> levels;
};

} // namespace ingot

#endif
