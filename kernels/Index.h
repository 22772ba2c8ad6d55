// Positions in tensors, as linear forms over a kernel's loop counters.
//
// Keeping them symbolic tells which loads are contiguous, and lets the divisions of a reshape
// cancel against the multiplications of the next: a remainder is `x - d * q`, not an op of its own.
//
// So the terms can be far larger than their sum. Transposing [1000, 1000] reads position
// `1000 * (x - 1000 * q) + q`, whose terms reach a billion. An index therefore carries bounds of
// its own, which decide how wide its integers must be; the terms may wrap around on the way.
//
// The coefficients are sizes. In `[n, 8]` row `i` starts at `8 * i`, and in `[8, n]` at `n * i`.
// Dividing `n * i + j` by `n` gives `i` with no division, because the bounds of `j` are `[0, n -
// 1]`.

#ifndef INGOT_KERNELS_INDEX_H
#define INGOT_KERNELS_INDEX_H

#include "kernels/Bounds.h"

#include "mlir/IR/Value.h"
#include "llvm/ADT/SmallVector.h"

namespace ingot {

/// A run-time integer that is not broken down any further: an `index`, or a vector of integers.
struct Atom {
  mlir::Value value;
  Bounds bounds;
  /// The nesting of the innermost loop that it varies in.
  unsigned depth;
  unsigned number;
};

/// One position, or one for each lane of a vector: `constant + stride * lane + sum(scale * atom)`.
class Index {
public:
  struct Term {
    const Atom *atom;
    Dim scale;
  };

  Index(const Dim &constant = 0) : offset(constant), range{constant, constant} {}
  Index(int64_t constant) : Index(Dim(constant)) {}
  explicit Index(const Atom *atom, int64_t lanes = 1)
      : parts{{atom, 1}}, laneCount(lanes), range(atom->bounds) {}
  /// 0, 1, ..., `count - 1`.
  static Index lanes(int64_t count);

  const Dim &constant() const { return offset; }
  const Dim &laneStride() const { return stride; }
  /// Those that vary in outer loops come first, so that partial sums can leave inner ones.
  llvm::ArrayRef<Term> terms() const { return parts; }
  /// The lanes in use, or 1 if all lanes are alike.
  int64_t lanes() const { return laneCount; }
  /// The length of the vectors that hold the lanes.
  int64_t width() const;

  bool isConstant() const { return parts.empty() && stride == 0; }
  bool isUniform() const { return laneCount == 1; }
  bool hasVectorAtoms() const;
  bool isContiguous() const { return stride == 1 && !hasVectorAtoms(); }
  const Bounds &bounds() const { return range; }
  /// The same index, which is known to lie within `known` too.
  Index narrowed(const Bounds &known) const;
  /// No sum of some of the terms is larger than this.
  int64_t termMagnitude() const;

  /// The constant and the terms that are the same in every lane.
  Index uniformPart() const;

  /// Splits into `divisor * first + second`, taking into `first` the terms that `divisor` divides.
  std::pair<Index, Index> split(const Dim &divisor) const;

  /// Appends numbers that tell this index from any other.
  void appendKey(llvm::SmallVectorImpl<int64_t> &key) const;

  friend Index operator+(const Index &lhs, const Index &rhs);
  friend Index operator*(Index index, const Dim &factor);
  friend Index operator-(const Index &lhs, const Index &rhs) { return lhs + rhs * -1; }

private:
  /// Drops the terms that cancelled, and bounds the index by those that are left.
  void normalize();

  llvm::SmallVector<Term, 4> parts;
  Dim offset, stride;
  int64_t laneCount = 1;
  Bounds range;
};

/// A number that tells a size from any other, for a key.
int64_t keyOf(const Dim &size);

} // namespace ingot

#endif
