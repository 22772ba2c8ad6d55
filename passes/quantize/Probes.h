// Further results of a function, which tell calibration about its layers.

#ifndef INGOT_PASSES_QUANTIZE_PROBES_H
#define INGOT_PASSES_QUANTIZE_PROBES_H

#include "dialect/Tensor.h"

namespace ingot {

/// Makes the sum of `counts`, over all the times that its block runs in a call, a result of its
/// function. The conditionals and loops around it are replaced, but not the ops in them.
void addProbe(mlir::Value counts, llvm::StringRef layerKey);

/// The key of the layer, if the result of this name is a probe.
std::optional<llvm::StringRef> findProbedLayer(llvm::StringRef result);

/// What `Probe::Errors` gives: the sums of the squares of the differences, and of `exact`.
Tensor measureError(Tensor rounded, Tensor exact);

} // namespace ingot

#endif
