// What the compiler and the runtime both compute about an instance's memory and a file of weights.

#ifndef INGOT_RUNTIME_STORAGE_H
#define INGOT_RUNTIME_STORAGE_H

#include <stddef.h>
#include <stdint.h>

enum {
  /// A cache line, and the widest vector. Each weight starts at a multiple of it.
  kLineBytes = 64,
  /// What an instance takes besides its variables and its arena: a line, and room to align that.
  kInstanceOverhead = 2 * kLineBytes - 1,
};

/// It finds the wrong file or a damaged one, and is no defence against a forged one. Each step can
/// be undone, so a change to a single word always shows. The lanes let it keep up with memory.
struct Checksum {
  uint64_t lanes[kLineBytes / sizeof(uint64_t)];
};

static inline uint64_t mixChecksum(uint64_t sum, uint64_t word) {
  uint64_t product = (sum + word + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return product ^ product >> 29;
}

/// `bytes` is a multiple of `kLineBytes`.
static inline void addToChecksum(struct Checksum *checksum, const char *data, size_t bytes) {
  struct Checksum sums = *checksum;
  for (const char *end = data + bytes; data != end;) {
    for (size_t lane = 0; lane < kLineBytes / sizeof(uint64_t); ++lane, data += sizeof(uint64_t)) {
      uint64_t word = 0;
      __builtin_memcpy(&word, data, sizeof word);
      sums.lanes[lane] = mixChecksum(sums.lanes[lane], word);
    }
  }
  *checksum = sums;
}

static inline uint64_t finishChecksum(const struct Checksum *checksum) {
  uint64_t sum = 0;
  for (size_t lane = 0; lane < kLineBytes / sizeof(uint64_t); ++lane)
    sum = mixChecksum(sum, checksum->lanes[lane]);
  return sum;
}

#endif
