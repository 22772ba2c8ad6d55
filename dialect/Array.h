// Tensors in the compiler's own memory: weights, inputs, results and folded constants.

#ifndef INGOT_DIALECT_ARRAY_H
#define INGOT_DIALECT_ARRAY_H

#include "dialect/DType.h"
#include "dialect/Dim.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <memory>
#include <optional>
#include <string>

namespace ingot {

/// Axes, strides, or sizes that are all numbers.
using IntVector = llvm::SmallVector<int64_t, 6>;
/// The same, passed by reference.
using Ints = llvm::ArrayRef<int64_t>;

inline Shape toShape(Ints numbers) { return Shape(numbers); }
/// The sizes must be fixed. To refuse others with a message, use `Builder::fixed`.
IntVector valuesOf(Dims sizes);
IntVector evaluate(Dims sizes, const SizeValues &values);

constexpr int64_t kMaxRank = 16;
/// No tensor has more elements, even leaving out its empty axes, so no size or offset overflows.
constexpr int64_t kMaxElements = int64_t{1} << 36;

/// Why no tensor can have this shape, as a clause such as "has a negative size", if so. Sizes
/// that are not fixed count at their highest.
std::optional<std::string> findShapeProblem(Ints shape);
std::optional<std::string> findShapeProblem(Dims shape);
/// The number of elements of a valid shape.
int64_t product(Ints sizes);
/// How many elements apart the neighbours along each axis lie in row-major order.
IntVector rowMajorStrides(Ints shape);
Shape rowMajorStrides(Dims shape);
/// Writes sizes as messages show them: "[1,784]", with "?" for a negative one.
inline std::string toString(Ints shape) { return toString(toShape(shape)); }
/// "float32[1,784]"
std::string describeType(DType dtype, Dims shape);
std::string describeType(DType dtype, Ints shape);

/// A dense row-major tensor. Copies share the elements, so write only to one that you just made.
class Array {
public:
  Array() = default;
  /// Zeros.
  Array(DType dtype, Ints shape);
  /// Elements that someone else allocated, and that live as long as `bytes` does.
  Array(DType dtype, Ints shape, std::shared_ptr<char> bytes);

  static Array fromInts(DType dtype, Ints shape, Ints values);
  static Array fromDoubles(DType dtype, Ints shape, llvm::ArrayRef<double> values);

  DType dtype() const { return elementType; }
  Ints shape() const { return sizes; }
  int64_t rank() const { return static_cast<int64_t>(sizes.size()); }
  int64_t size() const { return product(sizes); }

  llvm::MutableArrayRef<char> bytes() const {
    return {storage.get(), static_cast<size_t>(size() * bytesOf(elementType))};
  }
  template <typename T>
  llvm::MutableArrayRef<T> elements() const {
    assert(sizeof(T) == static_cast<size_t>(bytesOf(elementType)));
    return {reinterpret_cast<T *>(storage.get()), static_cast<size_t>(size())};
  }

  /// The element at a row-major position, converted.
  int64_t intAt(int64_t index) const;
  double doubleAt(int64_t index) const;
  IntVector toInts() const;

  /// Whether the array keeps its elements alive, rather than borrowing them from a constant.
  bool ownsElements() const { return storage.use_count() > 0; }

  /// The same elements under another shape with as many of them.
  Array reshaped(Ints shape) const { return {elementType, shape, storage}; }

private:
  DType elementType = DType::F32;
  IntVector sizes = {0};
  std::shared_ptr<char> storage;
};

} // namespace ingot

#endif
