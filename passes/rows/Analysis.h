// Proves that ops keep the rows of a batch apart.
//
// It is an abstract interpretation. Most ops only carry the axis with the rows along (`Carry.cpp`).
// Where the batch's size or a row's number becomes data, elements are followed as formulas
// (`ElementFinder.h`) until that cancels, or picks the row's own elements (`Indexing.cpp`).

#ifndef INGOT_PASSES_ROWS_ANALYSIS_H
#define INGOT_PASSES_ROWS_ANALYSIS_H

#include "passes/rows/Rows.h"

namespace ingot::rows {

class Analysis {
public:
  /// Under `Claim::AsIfAlone` the batch is a name, and the ops are primitives.
  Analysis(const Dim &batch, Claim claim) : facts(batch, claim) {}

  /// Says that the first axis of a value is the batch.
  void addSource(mlir::Value value) { facts.known[value] = {0, 1}; }
  /// Gives the op that mixes rows on the way to a check, a branch or a size, or else null.
  mlir::Operation *run(llvm::iterator_range<mlir::Block::iterator> ops);
  Rows rowsOf(mlir::Value value) const { return facts.of(value); }

private:
  void visit(llvm::iterator_range<mlir::Block::iterator> ops);
  void visit(mlir::Operation *op);
  void visitTensorOp(mlir::Operation *op);
  void visitBranch(mlir::scf::IfOp branch);
  void visitLoop(mlir::scf::WhileOp loop);
  void visitMap(mlir::scf::WhileOp loop, const Induction &induction);

  void requireShared(mlir::Value value, mlir::Operation *user);
  /// That something holds for every row can be checked piece by piece.
  void requireOfEachRow(mlir::Value condition, CheckOp check);
  /// Whether `value` is `table` but for the row that the map is at.
  bool keepsOtherRows(mlir::Value value, mlir::Value table) const;
  /// Returns whether that changed what is known of any target.
  bool flow(mlir::ValueRange sources, mlir::ValueRange targets, mlir::Operation *op);
  void copy(mlir::ValueRange sources, mlir::ValueRange targets);

  Facts facts;
  mlir::Operation *fault = nullptr;
};

} // namespace ingot::rows

#endif
