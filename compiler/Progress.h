// A line on the terminal that says what a slow compilation is doing.

#ifndef INGOT_COMPILER_PROGRESS_H
#define INGOT_COMPILER_PROGRESS_H

#include "llvm/ADT/StringRef.h"

namespace ingot {

/// Replaces the line. Nothing shows unless standard error is a terminal and the command has run
/// for long enough that its user is waiting.
void showProgress(llvm::StringRef stage);
/// Removes the line, as anything else that writes to the terminal must first.
void clearProgress();

} // namespace ingot

#endif
