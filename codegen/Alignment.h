// Where a tensor goes in a block of weights or of variables.

#ifndef INGOT_CODEGEN_ALIGNMENT_H
#define INGOT_CODEGEN_ALIGNMENT_H

#include "runtime/storage.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

namespace ingot {

/// The first place from `offset` on that starts a cache line. Something small needs only to stay
/// within one.
template <typename Size>
Size alignFor(Size offset, Size bytes) {
  return llvm::alignTo(offset, std::clamp<uint64_t>(llvm::PowerOf2Ceil(bytes), 1, kLineBytes));
}

} // namespace ingot

#endif
