// Reads large stretches of a mapped file without keeping them in memory.

#ifndef INGOT_DIALECT_MAPPEDBYTES_H
#define INGOT_DIALECT_MAPPEDBYTES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ingot {

/// Visits `bytes` in order, in blocks of a power of two and then the rest. A page of a mapping
/// stays resident once it is read, so `file`, if they lie in one, gives its pages back on the way.
/// Nothing may have written to that mapping.
void forEachBlock(llvm::StringRef bytes, llvm::MemoryBuffer *file,
                  llvm::function_ref<void(llvm::StringRef)> visit);

} // namespace ingot

#endif
