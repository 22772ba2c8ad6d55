// What the program writes to standard error: diagnostics, and a line that shows its progress.

#ifndef INGOT_TOOLS_INGOT_TERMINAL_H
#define INGOT_TOOLS_INGOT_TERMINAL_H

#include "compiler/driver/Listener.h"

namespace ingot {

constexpr llvm::StringLiteral kEraseLine = "\r\x1b[K";

void printMessage(const Message &message);
void printError(llvm::Error error);

/// Takes MLIR's own flags, such as `--mlir-timing` and `--mlir-print-ir-after-all`. Returns false
/// after reporting one that is wrong.
bool parseMlirFlags(llvm::ArrayRef<std::string> flags);

/// Prints messages, and does as MLIR's flags say. If standard error is a terminal and the command
/// has run for long enough that its user is waiting, it shows each stage too.
Listener terminalListener();

} // namespace ingot

#endif
