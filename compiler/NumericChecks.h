// --check-numerics.

#ifndef INGOT_COMPILER_NUMERICCHECKS_H
#define INGOT_COMPILER_NUMERICCHECKS_H

#include "mlir/Pass/Pass.h"

namespace ingot {

/// Checks each feed, and each float that one node passes to another, for NaNs and infinities. It
/// must run while the ops of a node are still together.
std::unique_ptr<mlir::Pass> createCheckNumerics();

} // namespace ingot

#endif
