// Evaluates a graph's shape arithmetic on formulas.
//
// A framework computes shapes as small tensors: `Reshape(x, Pack(Shape(x)[0] * 2, -1))`. To the
// dialect those are ordinary ops on `ingot.size`, and this finds the `Dim` of each element.

#ifndef INGOT_DIALECT_SIZEFINDER_H
#define INGOT_DIALECT_SIZEFINDER_H

#include "dialect/Evaluator.h"
#include "dialect/Tensor.h"

namespace ingot {

/// It remembers its answers by value, so it must not outlive any op that it was asked about.
class SizeFinder {
public:
  /// The elements of a small tensor of integers or booleans, if all follow from sizes and
  /// constants.
  std::optional<Shape> find(mlir::Value value);
  /// The same for each element by itself. Nothing for a tensor that is not small.
  std::optional<llvm::SmallVector<std::optional<Dim>>> findEach(mlir::Value value);
  /// What `ConstantFinder` finds, and besides whatever is the same at all sizes, such as one fixed
  /// size out of a shape that has others.
  std::optional<Array> findConstant(mlir::Value value);

  /// The elements of a small tensor of integers as sizes. One that depends on data becomes a new
  /// size, which must not be negative, unless the same element has become one already.
  Shape define(Tensor integers);

private:
  /// `numerator / denominator`. Only a float has a denominator other than one.
  struct Fraction {
    Dim numerator;
    int64_t denominator = 1;
  };
  struct Entry {
    std::optional<Fraction> known;
    /// Where an unknown element was computed, however it has been moved since.
    std::pair<mlir::Value, int64_t> origin;
  };
  using Entries = llvm::SmallVector<Entry, 0>;

  const Entries &entriesOf(mlir::Value value);
  Entries compute(mlir::Value value);
  std::optional<Entries> move(mlir::Operation *op);
  Entries map(mlir::Operation *op);
  Entries combine(mlir::Operation *op, Binary combiner, Ints axes, bool isScan);
  static Entries unknown(mlir::Value value);

  ConstantFinder constants;
  llvm::DenseMap<mlir::Value, Entries> entries;
  llvm::DenseMap<std::pair<mlir::Value, int64_t>, llvm::SmallVector<DefineSizeOp, 1>> definitions;

  friend struct SizeArithmetic;
};

/// A number that no element of a tensor exceeds, as far as its ops show; else infinity.
double findUpperBound(mlir::Value value, ConstantFinder &constants);

} // namespace ingot

#endif
