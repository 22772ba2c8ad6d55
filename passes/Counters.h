// Induction variables: the integers that a loop steps by a constant, and how long they keep it
// going.

#ifndef INGOT_PASSES_COUNTERS_H
#define INGOT_PASSES_COUNTERS_H

#include "dialect/SizeFinder.h"

#include "llvm/ADT/SetVector.h"

namespace ingot {

/// The booleans that must all be true for the loop to go on.
llvm::SetVector<mlir::Value> termsOfCondition(mlir::scf::WhileOp loop);

/// It is `start + step * i` in iteration `i`.
struct Counter {
  Dim start;
  int64_t step;

  Dim after(const Dim &trips) const { return start + step * trips; }
};

struct TripBound {
  Dim trips;
  /// The loop never ends sooner.
  bool isExact;
};

/// Like a `SizeFinder`, it must not outlive any op that it was asked about.
class CounterFinder {
public:
  /// The value that a loop carries at `position`, if it counts. One that never changes has step 0.
  std::optional<Counter> findCounter(mlir::scf::WhileOp loop, unsigned position);
  /// From those terms of the condition that compare a counter with sizes or constants.
  std::optional<TripBound> findTrips(mlir::scf::WhileOp loop);
  /// One integer that follows from sizes, perhaps as the count that an earlier loop ends with.
  std::optional<Dim> findInteger(mlir::Value value);

private:
  std::optional<TripBound> countTrips(mlir::scf::WhileOp loop);
  /// A value in a loop's condition.
  std::optional<Counter> findCounter(mlir::scf::WhileOp loop, mlir::Value value);
  /// A base and a number whose sum is `value`.
  std::pair<mlir::Value, int64_t> splitOffset(mlir::Value value);
  /// For how many iterations `low + gap <= high` holds.
  std::optional<TripBound> findTrips(mlir::scf::WhileOp loop, mlir::Value low, mlir::Value high,
                                     int64_t gap);

  SizeFinder sizes;
  llvm::DenseMap<mlir::Operation *, std::optional<TripBound>> bounds;
};

} // namespace ingot

#endif
