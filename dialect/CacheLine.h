#ifndef INGOT_DIALECT_CACHELINE_H
#define INGOT_DIALECT_CACHELINE_H

#include <cstdint>

namespace ingot {

/// In bytes. Buffers start on one, so that no vector straddles two.
constexpr int64_t kCacheLine = 64;

} // namespace ingot

#endif
