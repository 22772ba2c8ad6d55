// Builds the body of one kernel: loops, index arithmetic, loads and stores.

#ifndef INGOT_KERNELS_CODE_H
#define INGOT_KERNELS_CODE_H

#include "dialect/Access.h"
#include "kernels/Element.h"
#include "kernels/Index.h"

#include "mlir/IR/Builders.h"

#include <deque>
#include <map>

namespace ingot {

/// What the code may assume of the device that runs it.
struct CodeTarget {
  bool hasFma = true;
  /// Whether the device's own `exp`, `tanh` and so on are fast, so that none need be spelled out.
  bool hasMathFunctions = false;
  /// Whether `index` has 32 bits where that is enough, and then must not overflow. Else it has 64.
  bool hasNarrowIndex = false;
};

/// Flat memory, with booleans as bytes.
struct Memory {
  mlir::Value memref;
  DType dtype;
  /// The elements that may be touched at the call's sizes.
  Dim size;
};

/// `count` runs of `size` elements, one after another.
struct Pieces {
  Dim start, count;
  int64_t size;
};

/// Cuts `count` elements into pieces whose sizes are known at compile time: first as many of `size`
/// as fit. The rest of a number is one more piece. That of a formula is at most one piece of each
/// smaller power of two, so 23 by 8 is 8, 8, 4, 2 and 1.
llvm::SmallVector<Pieces> cutIntoPieces(const Dim &count, int64_t size);

class Code : public mlir::ImplicitLocOpBuilder {
public:
  /// Appends to `body`. `tensors` are all those that the code indexes.
  Code(mlir::Block &body, CodeTarget target, mlir::ValueRange tensors);

  const CodeTarget &target() const { return device; }
  /// The narrowest integers that hold every `index` that was built.
  DType indexType() const { return needsWideIndex ? DType::I64 : DType::I32; }
  /// Ends the function, and drops what was built but never used.
  void finish();

  //===----------------------------------------------------------------------------------------===//
  // Values
  //===----------------------------------------------------------------------------------------===//

  /// An array's one element.
  Element constant(const Array &scalar);
  Element size(const Dim &value, DType dtype) { return convert(integers(value), dtype); }
  /// Nothing if it always does.
  Element holds(const Condition &condition);
  mlir::Value spread(mlir::Value value, int64_t width);

  using Key = llvm::SmallVector<int64_t, 12>;
  /// Builds a value, unless one with the same key was built where this point can see it.
  mlir::Value once(const Key &key, llvm::function_ref<mlir::Value()> build);
  static int64_t keyOf(mlir::Value value) {
    return reinterpret_cast<intptr_t>(value.getAsOpaquePointer());
  }

  //===----------------------------------------------------------------------------------------===//
  // Indices
  //===----------------------------------------------------------------------------------------===//

  /// A value of type `index` that is known to lie within `bounds`.
  Index index(mlir::Value value, const Bounds &bounds);
  /// Integers, of which the first `lanes` matter, clamped to `[0, size)`.
  Index clampedIndex(Element integers, const Dim &size, int64_t lanes = 1);
  /// The same uniform index, where the code around it keeps it within `bounds`.
  Index assume(const Index &index, const Bounds &bounds);
  /// A uniform index as one term. A remainder then keeps its bounds in the sums that it enters.
  Index collapse(const Index &index);
  Index min(const Index &lhs, const Index &rhs);
  Index max(const Index &lhs, const Index &rhs) { return min(lhs * -1, rhs * -1) * -1; }

  /// Rounds down.
  Index divide(const Index &index, const Dim &divisor);
  /// The quotient and the remainder.
  std::pair<Index, Index> divideWithRest(const Index &index, const Dim &divisor);
  /// The position along each of `axes`, for a row-major position among them.
  llvm::SmallVector<Index, 4> unflatten(Index position, const Axes &axes);
  /// The sum of those positions times the axes' strides.
  Index offsetAlong(const Index &position, const Axes &axes);

  /// The index as the narrowest integers that hold it.
  Element integers(const Index &index);
  /// Whether the index is in `[0, size)`; nothing if it always is.
  Element isWithin(const Index &index, const Dim &size);

  //===----------------------------------------------------------------------------------------===//
  // Control
  //===----------------------------------------------------------------------------------------===//

  using Step = llvm::function_ref<Elements(const Index &, Elements)>;
  Elements loop(const Index &begin, const Index &end, const Elements &initial, Step step);
  void loop(const Index &begin, const Index &end, llvm::function_ref<void(const Index &)> body);
  /// Repeats `step` while `test` holds.
  Elements loopWhile(const Elements &initial, llvm::function_ref<Element(Elements)> test,
                     llvm::function_ref<Elements(Elements)> step);
  void branch(Element condition, llvm::function_ref<void()> ifTrue,
              llvm::function_ref<void()> ifFalse = nullptr);

  /// Is given where a piece starts, and its size, which is known at compile time.
  using Piece = llvm::function_ref<void(const Index &, int64_t)>;
  /// Visits all that `cutIntoPieces` gives.
  void forEachPiece(const Dim &count, int64_t size, Piece body);
  /// Visits those that are shorter than `size`.
  void forEachShortPiece(const Dim &count, int64_t size, Piece body);
  /// Visits just the whole piece with a given number, or past those all the short ones.
  void withPiece(const Index &number, const Dim &count, int64_t size, Piece body);

  //===----------------------------------------------------------------------------------------===//
  // Memory
  //===----------------------------------------------------------------------------------------===//

  /// Memory on the stack.
  Memory scratch(DType dtype, int64_t size);
  /// Where `mask` is given and false the index may be out of bounds, and any value comes back.
  Element load(const Memory &memory, const Index &index, Element mask = {});
  /// The index must be uniform or contiguous.
  void store(const Memory &memory, const Index &index, Element value);
  /// Asks for a line in the second-level cache. The index may be out of bounds.
  void prefetch(const Memory &memory, const Index &index);

private:
  mlir::Value constant(mlir::TypedAttr attribute);
  mlir::Value number(mlir::Type type, const Dim &value);
  /// An `index`, computed once at the start of the kernel.
  mlir::Value computeSize(const Dim &value);
  Index atom(mlir::Value value, const Bounds &bounds, unsigned depth, int64_t lanes);
  /// Builds the division, which nothing simplifies any further.
  Index quotientAtom(const Index &dividend, const Dim &divisor);
  /// The same index as one term, if its terms have grown so large that a stride could overflow
  /// them.
  Index collapseIfLarge(const Index &index);
  /// The uniform terms, added up modulo the width of `type`.
  mlir::Value sumUniformTerms(const Index &index, mlir::Type type);
  /// The uniform part, as an `index`. For contiguous lanes it is the position of the first.
  mlir::Value scalarPart(const Index &index);
  /// Exact if the bounds fit `dtype`.
  Element integers(const Index &index, DType dtype);
  /// An `index` if it is uniform, else a vector of integers.
  mlir::Value materialize(const Index &index);
  /// Compares whatever the bounds say.
  Element compareWithin(const Index &index, const Dim &size);
  Element loadScalar(const Memory &memory, const Index &index, bool isMasked);
  /// Which lanes are in use and not masked off.
  mlir::Value laneMask(const Index &index, Element mask);

  /// Builds at the end of a nested block, whose values are forgotten afterwards.
  void nest(mlir::Block *block, llvm::function_ref<void()> build);
  Elements wrap(mlir::ValueRange values, const Elements &like);
  llvm::SmallVector<mlir::Value> unwrap(const Elements &elements, const Elements &like);

  mlir::Block &entry;
  CodeTarget device;
  int64_t largestTensor = 0;
  /// A position in an empty tensor, or in a block that does not fit, is not within its bounds. Only
  /// a mask keeps it from being read.
  bool trustsOnlyMasks = false;
  bool needsWideIndex;
  /// Sizes are computed just before this op.
  mlir::Operation *prologueEnd;
  std::map<int64_t, mlir::Value> sizes;
  llvm::DenseMap<mlir::Attribute, mlir::Value> constants;
  std::deque<Atom> atoms;
  llvm::DenseMap<mlir::Value, const Atom *> quotients;
  std::deque<std::map<Key, mlir::Value>> scopes;
};

} // namespace ingot

#endif
