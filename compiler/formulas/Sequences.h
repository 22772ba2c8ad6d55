// Sequences of tensors, whose length and whose elements' sizes may be known only at run time.
//
// A sequence is *listed* as long as each element is a tensor of its own, and then costs nothing.
// One whose length is a formula, or from which a run-time position picks, is *stacked*:
//
//   [[1,2],[3]]    rows = [[1,2],[3,0]], sizes = [[2],[1]]

#ifndef INGOT_COMPILER_FORMULAS_SEQUENCES_H
#define INGOT_COMPILER_FORMULAS_SEQUENCES_H

#include "dialect/SizeFinder.h"

namespace ingot {

struct Sequence {
  Dim length() const { return rows ? rows.dim(0) : elements.size(); }

  /// If it is listed.
  Tensors elements;
  /// If it is stacked: a row for each element, which lies in the row's first corner.
  Tensor rows{};
  /// The axes along which an element may be smaller than its row, a bit for each.
  uint32_t raggedAxes = 0;
  /// If there are such axes, the `i64` shape of each element.
  Tensor sizes{};
};

/// The type of a stacked sequence, but for its length.
struct SequenceLayout {
  DType dtype;
  /// The shape of a row.
  Shape room;
  uint32_t raggedAxes = 0;

  /// The least layout that holds this one and is valid just before `op`.
  SequenceLayout boundedBefore(mlir::Operation *op) const;
  bool operator==(const SequenceLayout &) const = default;
};

/// The least layout that holds all the sequences, or nothing if they are empty lists. Elements of
/// different types or ranks are an error.
std::optional<SequenceLayout> commonLayout(llvm::ArrayRef<Sequence> sequences);
/// `layout` must hold the sequence.
Sequence stacked(Builder &builder, const Sequence &sequence, const SequenceLayout &layout);

// A position is an integer scalar, which counts from the end if it is negative. One that is outside
// the sequence is an error.

Tensor elementAt(const Sequence &sequence, Tensor position, SizeFinder &finder);
Sequence append(const Sequence &sequence, Tensor element);
Sequence insertAt(const Sequence &sequence, Tensor position, Tensor element, SizeFinder &finder);
Sequence eraseAt(const Sequence &sequence, Tensor position, SizeFinder &finder);

/// Joins the elements along a new axis. The sequence must not be an empty list.
Tensor stackElements(const Sequence &sequence, int64_t axis);
/// Likewise along an axis that they have.
Tensor concatElements(const Sequence &sequence, int64_t axis);

/// The slices along an axis, without that axis.
inline Sequence unstack(Tensor x, int64_t axis) { return {.rows = moveAxis(x, axis, 0)}; }
/// Consecutive parts along an axis. `lengths` is a vector that fills the axis, or one length for
/// all parts, of which the last may then be shorter.
Sequence splitToSequence(Tensor x, int64_t axis, Tensor lengths, SizeFinder &finder);

} // namespace ingot

#endif
