// What passes and schedules know of the processor that they write code for.

#ifndef INGOT_DIALECT_CPU_H
#define INGOT_DIALECT_CPU_H

#include <cstdint>

namespace ingot {

/// The defaults describe a core with AVX-512.
struct Cpu {
  int64_t vectorBytes = 64;
  int64_t vectorRegisters = 32;
  /// The data caches of one core.
  int64_t level1Bytes = 32 << 10, level2Bytes = 1 << 20;
  bool hasFma = true;
};

} // namespace ingot

#endif
