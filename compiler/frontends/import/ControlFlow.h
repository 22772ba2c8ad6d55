// Conditionals and loops over the values on a graph's edges. A callback builds each region where
// the builder is, and may read and write variables there.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_CONTROLFLOW_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_CONTROLFLOW_H

#include "compiler/frontends/import/OrderedNode.h"

namespace ingot {

/// A boolean with one element as a scalar. Anything else is an error.
Tensor toCondition(Tensor x);

/// The results of the branch that `condition`, a boolean with one element, chooses. If it is known
/// at compile time, the other branch is not built. After an error there are no results.
///
/// The branches may give different sizes. If one cannot be built at these shapes, as in a model
/// with a branch for each sample rate, there is a warning, and a call that takes it fails. So it is
/// if the branches give different ranks and sizes decide between them.
EdgeValues importConditional(FunctionContext &context, Tensor condition,
                             llvm::function_ref<EdgeValues(bool side)> branch);

using LoopCondition = llvm::function_ref<Tensor(llvm::ArrayRef<EdgeValue>)>;
using LoopBody = llvm::function_ref<EdgeValues(llvm::ArrayRef<EdgeValue>)>;

/// The last values of `while (condition(values)) values = body(values)`. After an error there are
/// none.
///
/// A value that the body does not change stays what it was, so a constant stays a constant. The
/// others may change their sizes, and a sequence its length. All that only shows once the body is
/// built, so the callbacks run several times, and must keep no tensor from one time to the next.
EdgeValues importLoop(FunctionContext &context, llvm::ArrayRef<EdgeValue> initial,
                      LoopCondition condition, LoopBody body);

} // namespace ingot

#endif
