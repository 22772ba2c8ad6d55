// Reads what the runner says of a library that it has loaded.

#ifndef INGOT_COMPILER_RUN_DESCRIPTION_H
#define INGOT_COMPILER_RUN_DESCRIPTION_H

#include "codegen/Interface.h"

namespace ingot {

/// `text` is the answer to `runner::Action::Describe`. A result's size that is neither a number nor
/// one of the function's becomes a size of its own, with its formula for a name.
llvm::Expected<Interface> parseDescription(llvm::StringRef text);

} // namespace ingot

#endif
