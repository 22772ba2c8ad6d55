#ifndef INGOT_KERNELS_CPU_TRANSPOSE_H
#define INGOT_KERNELS_CPU_TRANSPOSE_H

#include "kernels/Element.h"

namespace ingot::cpu {

/// As many vectors as each has lanes. Every round interleaves the first half with the second.
inline Elements transposeSquare(Elements rows) {
  int64_t size = std::ssize(rows), half = size / 2;
  IntVector front, back;
  for (int64_t lane : llvm::seq(half)) {
    front.append({lane, size + lane});
    back.append({half + lane, size + half + lane});
  }
  for (int64_t round = 1; round < size; round *= 2) {
    Elements next;
    for (int64_t row : llvm::seq(half))
      next.append(
          {rows[row].shuffle(rows[half + row], front), rows[row].shuffle(rows[half + row], back)});
    rows = next;
  }
  return rows;
}

} // namespace ingot::cpu

#endif
