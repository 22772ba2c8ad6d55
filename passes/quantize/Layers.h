// Finds the ops that read weights, and the constants behind those.

#ifndef INGOT_PASSES_QUANTIZE_LAYERS_H
#define INGOT_PASSES_QUANTIZE_LAYERS_H

#include "dialect/Tensor.h"

#include "mlir/IR/BuiltinOps.h"

namespace ingot {

/// A product or a convolution of an activation and weights, or a gather from a table (an
/// embedding).
///
///     constant -> fixed views and casts -> `stored` -> `picks` -> `op`
struct Layer {
  enum class Kind : uint8_t {
    /// `input * weights`
    Product,
    /// `weights * input`, which is rewritten as the transpose of a `Product`.
    LeftProduct,
    Convolution,
    Table,
  };

  /// Null for a table.
  mlir::Value input() const;
  mlir::Value weights() const;
  bool isDepthwise() const;
  /// The elements of `stored` as float32. Those of a `LeftProduct` are transposed.
  Array readWeights() const;
  /// That shape as `[matrices, depth, channels]`. A sum goes along the depth, and so does a row of
  /// a table, which has one channel.
  IntVector matrixShape() const;
  /// What tells the layer from others in every form of a model, whatever its batch size and layout.
  std::string key(const Array &weights) const;

  /// Does to a tensor what `picks` and a table's own gather do to `stored`. The axes that they keep
  /// may have other sizes.
  Tensor pick(Tensor whole) const;
  /// What `op` computes from operands in place of its own. `input` is transposed like the weights.
  Tensor apply(Tensor input, Tensor weights) const;

  mlir::Operation *op;
  Kind kind;
  /// That of its node, as people are shown it.
  std::string name;
  mlir::Value stored;
  /// Ops that choose or repeat whole matrices at run time, as a loop over stacked weights does.
  llvm::SmallVector<mlir::Operation *, 2> picks;
};

/// Of float32 weights. It is the same in any order of them.
uint64_t checksumOf(const Array &weights);

/// The name in a `Layer::key`.
inline llvm::StringRef layerNameOf(llvm::StringRef key) { return key.rsplit('#').first; }

/// In order. Weights that are too few to matter, and those that a derivative is taken by, are left
/// out.
std::vector<Layer> findLayers(mlir::ModuleOp module);

/// For `QuantizationPlan::ownTables`.
llvm::SmallVector<llvm::StringRef> findNodesWithOwnTables(mlir::ModuleOp module);

} // namespace ingot

#endif
