#include "dialect/Array.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemAlloc.h"

#include <cstdlib>

namespace ingot {

std::optional<std::string> findShapeProblem(Ints shape) {
  if (std::ssize(shape) > kMaxRank)
    return llvm::formatv("has {0} axes, and the limit is {1}", shape.size(), kMaxRank).str();
  int64_t elements = 1;
  for (int64_t size : shape) {
    if (size < 0)
      return "has a negative size";
    if (size > kMaxElements / elements)
      return llvm::formatv("has more than the limit of {0} elements", kMaxElements).str();
    elements *= std::max<int64_t>(size, 1);
  }
  return std::nullopt;
}

std::optional<std::string> findShapeProblem(Dims shape) {
  // A batch of any size runs in pieces, so one row stands for it.
  return findShapeProblem(llvm::map_to_vector<6>(shape, [](const Dim &size) {
    return size.isBounded() ? size.highest() : std::min<int64_t>(size.highest(), 1);
  }));
}

IntVector valuesOf(Dims sizes) { return llvm::map_to_vector<6>(sizes, std::mem_fn(&Dim::value)); }

IntVector evaluate(Dims sizes, const SizeValues &values) {
  return llvm::map_to_vector<6>(sizes, [&](const Dim &size) { return size.evaluate(values); });
}

std::string describeType(DType dtype, Dims shape) { return nameOf(dtype).str() + toString(shape); }
std::string describeType(DType dtype, Ints shape) { return describeType(dtype, toShape(shape)); }

int64_t product(Ints sizes) {
  // Unsigned, so that a shape that has not been checked yet wraps instead of overflowing.
  uint64_t total = 1;
  for (int64_t size : sizes)
    total *= static_cast<uint64_t>(size);
  return static_cast<int64_t>(total);
}

template <typename Size>
static llvm::SmallVector<Size, 6> stridesOf(llvm::ArrayRef<Size> shape) {
  llvm::SmallVector<Size, 6> strides(shape.size(), 1);
  for (size_t axis = shape.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return strides;
}

IntVector rowMajorStrides(Ints shape) { return stridesOf(shape); }
Shape rowMajorStrides(Dims shape) { return stridesOf(shape); }

Array::Array(DType dtype, Ints shape)
    : Array(dtype, shape,
            {static_cast<char *>(llvm::safe_calloc(product(shape), bytesOf(dtype))), std::free}) {}

Array::Array(DType dtype, Ints shape, std::shared_ptr<char> bytes)
    : elementType(dtype), sizes(shape), storage(std::move(bytes)) {}

template <typename Source>
static Array convert(DType dtype, Ints shape, llvm::ArrayRef<Source> values) {
  Array array(dtype, shape);
  withElementType(dtype, [&]<typename T>(T) {
    for (auto [element, value] : llvm::zip_equal(array.elements<T>(), values))
      element = static_cast<T>(value);
  });
  return array;
}

Array Array::fromInts(DType dtype, Ints shape, Ints values) {
  return convert(dtype, shape, values);
}

Array Array::fromDoubles(DType dtype, Ints shape, llvm::ArrayRef<double> values) {
  return convert(dtype, shape, values);
}

int64_t Array::intAt(int64_t index) const {
  return withElementType(elementType,
                         [&]<typename T>(T) { return static_cast<int64_t>(elements<T>()[index]); });
}

double Array::doubleAt(int64_t index) const {
  return withElementType(elementType,
                         [&]<typename T>(T) { return static_cast<double>(elements<T>()[index]); });
}

IntVector Array::toInts() const {
  IntVector values(size());
  for (auto [index, value] : llvm::enumerate(values))
    value = intAt(static_cast<int64_t>(index));
  return values;
}

} // namespace ingot
