// Takes an instance through its functions in the order that a program would.

#ifndef INGOT_COMPILER_RUN_RUNONCE_H
#define INGOT_COMPILER_RUN_RUNONCE_H

#include "compiler/files/Npy.h"
#include "compiler/run/Instance.h"

#include "llvm/ADT/StringMap.h"

namespace ingot {

/// What to call, after `init`.
struct CallSequence {
  /// How often `step` is called.
  int64_t steps = 1;
  /// The functions that follow. If there are none, all others do.
  std::vector<std::string> functions;
  /// How often the last of those is called.
  int64_t calls = 1;
};

/// The functions of those names; or else all but `init` and `step`, which is `run` or one for each
/// signature.
llvm::Expected<llvm::SmallVector<const FunctionInfo *>>
selectFunctions(const Interface &interface, llvm::ArrayRef<std::string> names);

/// The value that `inputs` has under "FUNCTION:FEED", or else under "FEED". Null if there is none.
const Array *findInput(const llvm::StringMap<Array> &inputs, const FunctionInfo &function,
                       const TensorInfo &feed);
/// Fails if `findInput` would never give one of them.
llvm::Error checkInputsAreUsed(const llvm::StringMap<Array> &inputs, const Interface &interface);

/// Calls those of the functions that the instance has, and gives their last results. If several
/// signatures are called, a result is named "FUNCTION:RESULT".
llvm::Expected<std::vector<NamedArray>>
runOnce(Instance &instance, const llvm::StringMap<Array> &inputs, const CallSequence &sequence);

} // namespace ingot

#endif
