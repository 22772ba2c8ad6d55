// How a module says that a result becomes a feed of the next call.

#ifndef INGOT_DIALECT_STATE_H
#define INGOT_DIALECT_STATE_H

#include "llvm/ADT/StringRef.h"

namespace ingot {

/// On a named argument or result, until `keep-state` removes it: the name of the piece of state
/// that the argument reads, or that the result replaces. Any function may have either or both.
constexpr llvm::StringLiteral kStateAttr = "ingot.state";

} // namespace ingot

#endif
