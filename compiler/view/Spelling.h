// A selection as the flags that would make it.

#ifndef INGOT_COMPILER_VIEW_SPELLING_H
#define INGOT_COMPILER_VIEW_SPELLING_H

#include "compiler/frontends/Selection.h"

namespace ingot {

/// The value of a `--feed`. `given` is what the user asked for, whose batch sizes stay open.
std::string spellFeed(const Feed &feed, llvm::ArrayRef<Feed> given);
/// The value of a `--size`.
std::string spellBounds(const Dim &size);
/// A whole `ingot compile`, quoted for a shell.
std::string spellCommand(const Selection &selection, llvm::ArrayRef<Feed> given,
                         llvm::StringRef path, llvm::StringRef checkpoint);

} // namespace ingot

#endif
