#ifndef INGOT_PASSES_DIFFERENTIATE_TRIPCOUNT_H
#define INGOT_PASSES_DIFFERENTIATE_TRIPCOUNT_H

#include "dialect/Ops.h"

namespace ingot {

/// The most iterations that a loop can run, if it was given a bound, or if a part of its condition
/// follows from constants alone or compares a counter with a size.
std::optional<Dim> findMaxTrips(mlir::scf::WhileOp loop);

/// Records a bound that the loop's condition does not show.
void setMaxTrips(mlir::scf::WhileOp loop, const Dim &trips);

} // namespace ingot

#endif
