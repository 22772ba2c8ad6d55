// Tensors in the compiler's own memory: weights, inputs, results and folded constants.

#ifndef INGOT_DIALECT_ARRAY_H
#define INGOT_DIALECT_ARRAY_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace ingot {

enum class DType : uint8_t { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64 };

/// NumPy's name for the type, such as "float32".
llvm::StringRef nameOf(DType dtype);
/// The size of an element in memory. A boolean is a byte that holds 0 or 1.
int64_t bytesOf(DType dtype);
inline bool isFloat(DType dtype) { return dtype >= DType::F16; }
inline bool isSigned(DType dtype) { return dtype >= DType::I8 && dtype <= DType::I64; }
inline bool isUnsigned(DType dtype) { return dtype >= DType::U8 && dtype <= DType::U64; }
inline bool isInteger(DType dtype) { return isSigned(dtype) || isUnsigned(dtype); }

/// Calls `visit` with a zero of the C++ type that stores `dtype`.
template <typename Visitor>
decltype(auto) withElementType(DType dtype, Visitor &&visit) {
  switch (dtype) {
  case DType::Bool:
    return visit(bool{});
  case DType::I8:
    return visit(int8_t{});
  case DType::I16:
    return visit(int16_t{});
  case DType::I32:
    return visit(int32_t{});
  case DType::I64:
    return visit(int64_t{});
  case DType::U8:
    return visit(uint8_t{});
  case DType::U16:
    return visit(uint16_t{});
  case DType::U32:
    return visit(uint32_t{});
  case DType::U64:
    return visit(uint64_t{});
  case DType::F16:
    return visit(_Float16{});
  case DType::F32:
    return visit(float{});
  case DType::F64:
    return visit(double{});
  }
  llvm_unreachable("unknown element type");
}

using Shape = llvm::SmallVector<int64_t, 6>;
/// Sizes, axes or offsets, passed by reference.
using Ints = llvm::ArrayRef<int64_t>;

constexpr int64_t kMaxRank = 16;
/// No tensor has more elements, even leaving out its empty axes, so no size or offset overflows.
constexpr int64_t kMaxElements = int64_t{1} << 36;

/// Why no tensor can have this shape, as a clause such as "has a negative size", if so.
std::optional<std::string> findShapeProblem(Ints shape);
/// The number of elements of a valid shape.
int64_t product(Ints sizes);
/// How many elements apart the neighbours along each axis lie in row-major order.
Shape rowMajorStrides(Ints shape);
/// Writes sizes as messages show them: "[1,784]", with "?" for a negative one.
std::string toString(Ints shape);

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
  Shape toInts() const;

  /// Whether the array keeps its elements alive, rather than borrowing them from a constant.
  bool ownsElements() const { return storage.use_count() > 0; }

  /// The same elements under another shape with as many of them.
  Array reshaped(Ints shape) const { return {elementType, shape, storage}; }

private:
  DType elementType = DType::F32;
  Shape sizes = {0};
  std::shared_ptr<char> storage;
};

} // namespace ingot

#endif
