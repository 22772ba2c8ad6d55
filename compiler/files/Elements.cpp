#include "compiler/files/Elements.h"

#include "dialect/MappedBytes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace ingot {

Array decodeElements(DType dtype, Ints shape, llvm::StringRef bytes, llvm::MemoryBuffer *file,
                     llvm::endianness order) {
  Array array(dtype, shape);
  llvm::MutableArrayRef<char> target = array.bytes();
  assert(bytes.size() == target.size());
  char *next = target.begin();
  forEachBlock(bytes, file, [&](llvm::StringRef block) { next = llvm::copy(block, next); });
  if (dtype == DType::Bool)
    for (char &byte : target)
      byte = static_cast<char>(byte != 0);
  if (order != llvm::endianness::native)
    for (char *element = target.begin(); element != target.end(); element += bytesOf(dtype))
      std::reverse(element, element + bytesOf(dtype));
  return array;
}

Array unpackElements(DType dtype, Ints shape, llvm::StringRef bytes, int64_t bits) {
  Array array(dtype, shape);
  for (auto [index, element] : llvm::enumerate(array.bytes())) {
    unsigned field = (bytes[index * bits / 8] >> (index * bits % 8)) & ((1 << bits) - 1);
    element = static_cast<char>(isSigned(dtype) ? llvm::SignExtend32(field, bits) : field);
  }
  return array;
}

/// Pairs each element of `dense` with the element of `strided` that `start` and `strides` give.
template <typename Visitor>
static void forEachPair(const Array &dense, const Array &strided, int64_t start, Ints strides,
                        Visitor visit) {
  int64_t width = bytesOf(dense.dtype());
  char *base = strided.bytes().data();
  IntVector index(dense.rank(), 0);
  int64_t offset = start;
  llvm::MutableArrayRef<char> bytes = dense.bytes();
  for (char *element = bytes.begin(); element != bytes.end(); element += width) {
    visit(element, base + offset * width, width);
    for (int64_t axis = dense.rank() - 1; axis >= 0; --axis) {
      offset += strides[axis];
      if (++index[axis] < dense.shape()[axis])
        break;
      offset -= std::exchange(index[axis], 0) * strides[axis];
    }
  }
}

static Array gather(const Array &source, Ints sizes, int64_t start, Ints strides) {
  Array result(source.dtype(), sizes);
  forEachPair(result, source, start, strides,
              [](char *to, const char *from, int64_t width) { std::memcpy(to, from, width); });
  return result;
}

Array fromColumnMajor(const Array &array) {
  IntVector strides = rowMajorStrides(IntVector(llvm::reverse(array.shape())));
  std::ranges::reverse(strides);
  return gather(array, array.shape(), 0, strides);
}

bool fitsInside(Ints shape, Ints starts, Ints sizes) {
  if (starts.size() != shape.size() || sizes.size() != shape.size())
    return false;
  return llvm::all_of(llvm::zip(shape, starts, sizes), [](auto axis) {
    auto [limit, start, size] = axis;
    return start >= 0 && size >= 0 && size <= limit - start;
  });
}

static int64_t offsetOf(Ints index, Ints strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), int64_t{0});
}

Array extractBox(const Array &whole, Ints starts, Ints sizes) {
  IntVector strides = rowMajorStrides(whole.shape());
  return gather(whole, sizes, offsetOf(starts, strides), strides);
}

void insertBox(Array &whole, Ints starts, const Array &box) {
  IntVector strides = rowMajorStrides(whole.shape());
  forEachPair(box, whole, offsetOf(starts, strides), strides,
              [](const char *from, char *to, int64_t width) { std::memcpy(to, from, width); });
}

} // namespace ingot
