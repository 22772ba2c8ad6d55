// Finds a loop's induction variables, and from them its number of iterations, as formulas.
//
// In `for (i = 0, j = 5; i < length; i += 2) j += 3` there are `(length + 1) / 2` iterations, and
// `j` ends at three times that and 5. Each step is guessed from the first iteration, and then
// proved by running the body on formulas in the number of the iteration.

#ifndef INGOT_COMPILER_FORMULAS_INDUCTION_H
#define INGOT_COMPILER_FORMULAS_INDUCTION_H

#include "dialect/Tensor.h"

namespace ingot {

/// A size that a loop defines from one of the scalars that it carries.
struct CarriedSize {
  /// A name plus a number.
  Dim size;
  size_t number;
};

/// The booleans that must all be true for `condition` to be.
llvm::SmallVector<mlir::Value> termsOf(mlir::Value condition);

class Induction {
public:
  Induction(mlir::scf::WhileOp loop, std::vector<CarriedSize> sizes);

  /// No call has more iterations.
  const std::optional<Dim> &maxTrips() const { return trips; }
  /// Whether every call has just as many.
  bool isExact() const { return hasExactTrips; }
  /// Of each carried value that counts, the elements in the iteration `trip`.
  llvm::SmallVector<std::optional<Shape>> valuesAt(const Dim &trip) const;
  /// The elements of a small carried tensor of integers after the loop.
  std::optional<Shape> finalValue(size_t number) const;
  /// A result of the loop, made again so that a `SizeFinder` sees its value, if that is known here
  /// or is the `constant` that `findFinalValues` gave.
  Tensor withFinalValue(Tensor result, const std::optional<Array> &constant) const;
  /// No value that a carried integer scalar takes is greater.
  std::optional<Dim> greatestValue(size_t number) const;

private:
  class Iteration;
  struct Counter {
    Shape start, step;
  };

  void guessCounters();
  /// Returns false if it had to drop a counter or a term, and so must run again.
  bool prove();

  mlir::scf::WhileOp loop;
  std::vector<CarriedSize> sizes;
  llvm::SmallVector<std::optional<Counter>, 0> counters;
  /// The loop goes on while all of these hold.
  llvm::SmallVector<mlir::Value> terms;
  std::optional<Dim> trips;
  bool hasExactTrips = true;
};

} // namespace ingot

#endif
