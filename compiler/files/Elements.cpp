#include "compiler/files/Elements.h"

#include "dialect/MappedBytes.h"
#include "dialect/Strided.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <algorithm>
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

Array fromColumnMajor(const Array &array) {
  IntVector strides = rowMajorStrides(IntVector(llvm::reverse(array.shape())));
  std::ranges::reverse(strides);
  return extract(array, {0, strides}, array.shape());
}

bool fitsInside(Ints shape, Ints starts, Ints sizes) {
  if (starts.size() != shape.size() || sizes.size() != shape.size())
    return false;
  return llvm::all_of(llvm::zip(shape, starts, sizes), [](auto axis) {
    auto [limit, start, size] = axis;
    return start >= 0 && size >= 0 && size <= limit - start;
  });
}

static Layout layoutOfBox(const Array &whole, Ints starts) {
  IntVector strides = rowMajorStrides(whole.shape());
  return {std::inner_product(starts.begin(), starts.end(), strides.begin(), int64_t{0}), strides};
}

Array extractBox(const Array &whole, Ints starts, Ints sizes) {
  return extract(whole, layoutOfBox(whole, starts), sizes);
}

void insertBox(Array &whole, Ints starts, const Array &box) {
  copyBlock(box.shape(), whole, layoutOfBox(whole, starts), box, denseLayout(box.shape()));
}

} // namespace ingot
