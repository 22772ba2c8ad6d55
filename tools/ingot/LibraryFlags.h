// The flags of `run` and `bench` where a compiled library stands in place of the model.

#ifndef INGOT_TOOLS_INGOT_LIBRARYFLAGS_H
#define INGOT_TOOLS_INGOT_LIBRARYFLAGS_H

#include "compiler/run/Runner.h"
#include "tools/ingot/ModelFlags.h"

namespace ingot {

/// Loads `model.path`, after refusing the flags of `command` that only a compilation could obey.
/// It resolves `model`, whose `--signature` flags then name the library's functions.
llvm::Expected<std::unique_ptr<Runner>> loadLibrary(Command command, ModelFlags &model,
                                                    const RunOptions &options);

/// The error for a flag that would change what was compiled.
llvm::Error refuseForLibrary(llvm::StringRef flag, const ModelFlags &model);

} // namespace ingot

#endif
