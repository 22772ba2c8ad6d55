// Numbers as they are written in tables: "1,234.5" with a decimal point, or "1.234,5" with a comma.

#ifndef INGOT_COMPILER_FILES_DECIMALS_H
#define INGOT_COMPILER_FILES_DECIMALS_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace ingot {

/// A finite number with `mark` before its fraction. The other mark, a space or an apostrophe may
/// separate thousands.
std::optional<double> parseDecimal(llvm::StringRef text, char mark);

} // namespace ingot

#endif
