// Moving elements between the layouts that files use and the compiler's own.

#ifndef INGOT_COMPILER_FILES_ELEMENTS_H
#define INGOT_COMPILER_FILES_ELEMENTS_H

#include "dialect/Array.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ingot {

/// Copies exactly as many bytes as the shape needs. Any boolean but zero becomes one. Give the
/// `file` that holds large ones, so that they are not in memory twice.
Array decodeElements(DType dtype, Ints shape, llvm::StringRef bytes,
                     llvm::MemoryBuffer *file = nullptr,
                     llvm::endianness order = llvm::endianness::little);

/// Integers of fewer than eight `bits`, as bytes. The first is in the lowest bits of the first
/// byte.
Array unpackElements(DType dtype, Ints shape, llvm::StringRef bytes, int64_t bits);

inline llvm::StringRef rawBytes(const Array &array) {
  return {array.bytes().data(), array.bytes().size()};
}

/// Reorders an array whose elements were stored with the first axis moving fastest.
Array fromColumnMajor(const Array &array);

/// Whether a box of `sizes` at `starts` lies inside `shape`.
bool fitsInside(Ints shape, Ints starts, Ints sizes);
Array extractBox(const Array &whole, Ints starts, Ints sizes);
void insertBox(Array &whole, Ints starts, const Array &box);

} // namespace ingot

#endif
