// How ops reach the elements of their operands: what fusion and the schedules must agree on.

#ifndef INGOT_DIALECT_ACCESS_H
#define INGOT_DIALECT_ACCESS_H

#include "dialect/Ops.h"

#include "llvm/ADT/DenseMap.h"

namespace ingot {

/// Whether each element of the result is at the same row-major position as those it comes from.
inline bool keepsPositions(mlir::Operation *op) {
  return isPointwise(op) || mlir::isa<ReshapeOp>(op);
}

/// The value that `value` is a reshape of, or itself.
mlir::Value withoutReshapes(mlir::Value value);
/// The value that `value` is a view of, or itself.
mlir::Value withoutViews(mlir::Value value);

/// The flat buffer that holds a tensor at its largest. Its integers have no sign, and its booleans
/// are bytes.
mlir::MemRefType bufferType(mlir::Type tensor);

/// A run of neighbouring axes that behave as one.
struct Axis {
  Dim size;
  /// In the operand.
  Dim stride;
  /// Padding before, and the operand's elements after that, which are `step` apart in the result.
  Dim low = 0, extent = size;
  int64_t step = 1;
};
/// From the innermost outwards.
using Axes = llvm::SmallVector<Axis, 4>;

Axes mergeAxes(Dims shape, Dims strides);
Axes axesOf(ViewOp view);
Axes axesOf(PadOp pad);
/// How far apart in the operand the result's first element and that at `position` are.
Dim distanceAlong(const Axes &axes, Dim position);

/// The number of elements that a reduction combines, if they are contiguous.
std::optional<Dim> rowLengthOf(ReduceOp reduce);
/// The number of copies that a broadcast makes, if it puts those of an element side by side.
std::optional<Dim> rowLengthOf(BroadcastOp broadcast);

/// Finds the loops in which a value's loads move at constant strides. It only guides schedules:
/// any other loops are slower but give the same values.
class StrideAnalysis {
public:
  /// Splits the row-major positions of `values` between the strides `inner` and `outer` into such
  /// loops, and returns their sizes from the innermost outwards.
  Shape loops(mlir::ValueRange values, Dim inner, const Dim &outer);

  /// Whether the loads behind `values` are all contiguous or uniform, for a vector whose lanes are
  /// `stride` positions apart.
  static bool loadsWholeVectors(mlir::ValueRange values, const Dim &stride);

private:
  /// The row-major strides at which the pattern of loads starts anew.
  using Breaks = Shape;
  Breaks breaksOf(mlir::Value value);
  Breaks breaksThrough(const Axes &axes, mlir::Value operand);

  llvm::DenseMap<mlir::Value, Breaks> known;
};

} // namespace ingot

#endif
