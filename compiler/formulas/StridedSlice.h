// NumPy's basic slicing, for reading and for writing.
//
// `x[1, ..., None, ::-1]` is four subscripts: an index, an ellipsis, a new axis and a range.
// Negative positions count from the end. A range is cut short at the ends of its axis. The
// exception is one like `x[i:i + 3]` of a fixed axis, which keeps its three elements whatever `i`
// is: it must fit, or the call ends with an error.

#ifndef INGOT_COMPILER_FORMULAS_STRIDEDSLICE_H
#define INGOT_COMPILER_FORMULAS_STRIDEDSLICE_H

#include "compiler/formulas/Position.h"

namespace ingot {

struct Subscript {
  enum class Kind : uint8_t { Range, Index, NewAxis, Ellipsis };

  Kind kind = Kind::Range;
  /// A range may leave either open. An index has only a `begin`.
  std::optional<Position> begin, end;
  int64_t step = 1;
};

/// The elements that a list of subscripts picks from a tensor of a given shape.
class StridedSlice {
public:
  /// Axes that the subscripts leave over are taken whole.
  StridedSlice(Builder &builder, Dims shape, llvm::ArrayRef<Subscript> subscripts);

  Tensor read(Tensor x) const;
  /// `x` with the picked elements replaced.
  Tensor write(Tensor x, Tensor update) const;
  /// Zeros of the whole shape, with `values` at the picked elements.
  Tensor spread(Tensor values) const;

private:
  /// The elements picked along one axis: `count` of them from `first`, `step` apart.
  struct Range {
    Position first;
    Dim count;
    int64_t step;

    Dim extent() const { return maximum((count - 1) * std::abs(step) + 1, 0); }
  };

  void addWholeAxes(int64_t count);
  void addIndex(Position index);
  void addRange(std::optional<Position> begin, std::optional<Position> end, int64_t step);
  Range cutShort(const Position &first, const Position &last, int64_t step);
  Position wrapAtRunTime(const Position &position, const Dim &count, int64_t step);
  /// The corner of the smallest block that holds the picked elements.
  Tensors corner() const;
  /// That block, with `values` at the picked elements and zeros between them.
  Tensor toBlock(Tensor values) const;

  Builder &builder;
  Shape shape, resultShape;
  llvm::SmallVector<Range> ranges;
};

} // namespace ingot

#endif
