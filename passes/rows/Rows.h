// How the elements of a tensor depend on the rows of a batch.

#ifndef INGOT_PASSES_ROWS_ROWS_H
#define INGOT_PASSES_ROWS_ROWS_H

#include "compiler/formulas/Induction.h"

namespace ingot::rows {

/// With no `axis` and no `mixer`, a value is *shared*: it does not depend on the batch at all.
struct Rows {
  /// Position `i` along this axis belongs to row `i / inner % batch`.
  std::optional<int64_t> axis;
  /// Zero if all positions along the axis are alike, as after a broadcast.
  Dim inner = 0;
  /// The op from which on nothing is proved.
  mlir::Operation *mixer = nullptr;
  /// The `mixer` only brought in the batch's size or the numbers of its rows, which may yet cancel.
  bool mayCancel = false;

  static Rows mixedBy(mlir::Operation *op) { return {.mixer = op}; }
  static Rows numberedBy(mlir::Operation *op) { return {.mixer = op, .mayCancel = true}; }

  bool isShared() const { return !axis && !mixer; }
  bool isLost() const { return mixer && !mayCancel; }
  bool operator==(const Rows &) const = default;
};

/// What is known of a value that `op` makes from both, element by element.
Rows join(const Rows &a, const Rows &b, mlir::Operation *op);

enum class Claim : uint8_t {
  /// No row depends on another row's data.
  Separate,
  /// Nor on the batch's size or on its own number: each row is what a batch of one would give.
  AsIfAlone,
};

/// What a proof has found so far.
struct Facts {
  Facts(Dim batch, Claim claim) : batch(std::move(batch)), claim(claim) {}

  Rows of(mlir::Value value) const { return known.lookup(value); }
  /// Whether the formula has the batch's size in it, and the claim forbids that.
  bool countsRows(const Dim &size) const;
  /// What a shape alone says under `Claim::AsIfAlone`: one axis is a multiple of the batch, or none
  /// has it. Other shapes are `op`'s fault.
  Rows ofShape(Dims shape, mlir::Operation *op) const;
  /// The ways in which rows could lie in a value, from the most to the least usual. One with no
  /// axis is there if all of the value could belong to the row that a `map` is at.
  llvm::SmallVector<Rows, 2> layoutsOf(mlir::Value value) const;

  Dim batch;
  Claim claim;
  llvm::DenseMap<mlir::Value, Rows> known;

  /// The loop with one iteration for each row, as in `map_fn`, if the proof is inside one. Then all
  /// facts concern that row alone, and whatever follows from it passes for shared.
  mlir::scf::WhileOp map;
  bool isMapReversed = false;
  /// The updates in it that leave the other rows as they are.
  llvm::DenseSet<mlir::Operation *> updatesOfOwnRow;

  /// The comparisons that a check holds to be true, with the check.
  llvm::DenseMap<mlir::Operation *, CheckOp> checked;
  /// Of each loop that the proof has reached.
  llvm::DenseMap<mlir::Operation *, std::unique_ptr<Induction>> inductions;
};

/// The result of an op that only carries the axis with the rows along; else it is the mixer.
Rows carryRows(const Facts &facts, mlir::Operation *op);

/// The result of an op that picks or writes along that axis, if each row reaches only itself.
std::optional<Rows> indexOwnRows(Facts &facts, mlir::Operation *op);

/// What a value is made of, if the batch's size and the numbers of its rows have cancelled in it.
std::optional<Rows> cancelNumbers(Facts &facts, mlir::Value value);

} // namespace ingot::rows

#endif
