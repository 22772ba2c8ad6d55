// Packs buffers into one block of memory.

#ifndef INGOT_PASSES_ARENA_H
#define INGOT_PASSES_ARENA_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace ingot {

struct Allocation {
  int64_t bytes;
  /// When it is in use, both ends included.
  int64_t first, last;
  int64_t offset = 0;
};

/// Sets the offsets, and returns the size of the arena.
int64_t packArena(llvm::MutableArrayRef<Allocation> allocations);

/// Whether no two allocations that are in use together share a byte.
bool areDisjoint(llvm::ArrayRef<Allocation> allocations);

} // namespace ingot

#endif
