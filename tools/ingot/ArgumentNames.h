// `--c-name`, which gives an argument another name in the header.

#ifndef INGOT_TOOLS_INGOT_ARGUMENTNAMES_H
#define INGOT_TOOLS_INGOT_ARGUMENTNAMES_H

#include "codegen/Interface.h"

namespace ingot {

/// Each of `flags` is `TENSOR=NAME`.
llvm::Error renameArguments(Interface &interface, llvm::ArrayRef<std::string> flags);

} // namespace ingot

#endif
