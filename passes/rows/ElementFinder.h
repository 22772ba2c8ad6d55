// Evaluates one element of a tensor as a formula, at a position that is a formula too.
//
// Of `iota * 8 + clamp(index, 0, 7)` at `[row]` it finds `8 * row + [0, 7]`. The bounds on data
// come from clamps, from the conditions of the selects on the way, and from checks.

#ifndef INGOT_PASSES_ROWS_ELEMENTFINDER_H
#define INGOT_PASSES_ROWS_ELEMENTFINDER_H

#include "passes/rows/Algebra.h"

namespace ingot::rows {

/// Arithmetic in other types rounds or wraps around at sizes that a batch may have.
inline bool isExact(DType dtype) {
  return llvm::is_contained({DType::Bool, DType::I32, DType::I64}, dtype);
}

class ElementFinder {
public:
  /// Finds elements as they are when `user` runs, at sizes where none of `extents` is zero.
  ElementFinder(Facts &facts, mlir::Operation *user, Dims extents)
      : algebra(facts, extents), facts(facts), user(user) {}

  /// Whether `accept` takes all the elements that belong to `algebra.row()` under `layout`.
  bool acceptsRow(mlir::Value value, const Rows &layout,
                  llvm::function_ref<bool(const Cases &)> accept);

  Algebra algebra;

private:
  /// The ops to look at for one element. Past them it is unknown.
  static constexpr int64_t kMaxSteps = 4000;

  /// That the operands of a comparison, at a position, are in a relation.
  struct Assumption {
    CompareOp test;
    Shape position;
    bool holds;
  };

  Cases find(mlir::Value value, Dims position);
  Cases compute(mlir::Value value, Dims position);
  /// Whether the element is known to be as in a batch of this row alone, whatever it is.
  bool isLocal(mlir::Value value, Dims position) const;

  std::optional<Cases> findCarried(mlir::Value value, Dims position);
  Cases findPointwise(mlir::Operation *op, Dims position);
  std::optional<Dim> findDespiteSingleRow(SelectOp op, Dims position);
  Cases findIn(SelectOp op, Dims position);
  Cases findIn(ConstantOp op, Dims position);
  Cases findIn(ConcatOp op, Dims position);
  Cases findIn(DynamicSliceOp op, Dims position);
  Cases findIn(GatherOp op, Dims position);
  Cases findIn(ReduceOp op, Dims position);
  /// The positions of the terms of a reduction's element, if there are only a few.
  static llvm::SmallVector<Shape> findFewTerms(ReduceOp op, Dims position);
  Shape positionInOperand(ViewOp view, Dims position) const;

  void assume(mlir::Value condition, Dims position, bool holds);
  /// Narrows the bounds of a value's element by what is assumed or checked of it.
  void narrow(Cases &cases, mlir::Value value, Dims position);
  void narrow(Cases &cases, mlir::OpOperand &use, Dims position, bool holds);

  Facts &facts;
  mlir::Operation *user;
  llvm::SmallVector<Assumption, 0> assumptions;
  /// What was found with no assumptions.
  llvm::DenseMap<mlir::Value, llvm::SmallVector<std::pair<Shape, Cases>, 0>> found;
  bool isNarrowing = false;
  /// The ops from the first element that was asked for, those of them that are proved, and all that
  /// were looked at.
  int64_t depth = 0, provedDepth = 0, steps = 0;
};

} // namespace ingot::rows

#endif
