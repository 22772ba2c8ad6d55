// Winograd's minimal filtering, which takes a square tile of a 3x3 convolution's result from far
// fewer multiplications: `A ((G g G') * (B d B')) A'` for a filter `g` and a tile of input `d`.

#ifndef INGOT_DIALECT_WINOGRAD_H
#define INGOT_DIALECT_WINOGRAD_H

#include "llvm/ADT/SmallVector.h"

#include <cstdint>

namespace ingot {

struct Winograd {
  static constexpr int64_t kTaps = 3;
  using Matrix = llvm::SmallVector<llvm::SmallVector<double, 6>, 6>;

  static bool hasTile(int64_t tile) { return tile == 2 || tile == 4; }
  /// The side of the input that a tile of the result needs.
  static int64_t spanOf(int64_t tile) { return tile + kTaps - 1; }

  explicit Winograd(int64_t tile);

  /// B, G and A.
  Matrix input, filter, output;
};

} // namespace ingot

#endif
