#ifndef INGOT_TOOLS_INGOT_PRINTARRAY_H
#define INGOT_TOOLS_INGOT_PRINTARRAY_H

#include "dialect/Array.h"

#include "llvm/Support/raw_ostream.h"

namespace ingot {

/// Writes the name, type and elements, laid out as NumPy does. Of a large array only the ends of
/// each axis are shown.
void printArray(llvm::raw_ostream &os, llvm::StringRef name, const Array &array);

} // namespace ingot

#endif
