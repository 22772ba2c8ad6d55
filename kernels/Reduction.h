// The parts of a reduction that do not depend on the target.

#ifndef INGOT_KERNELS_REDUCTION_H
#define INGOT_KERNELS_REDUCTION_H

#include "kernels/Code.h"

namespace ingot {

/// The axes of a reduction's input, merged and sorted into the two kinds.
struct ReductionAxes {
  explicit ReductionAxes(ReduceOp op);

  /// Whether the elements that are combined lie side by side, at least in runs.
  bool combinesRuns() const { return !reduced.empty() && reduced.front().stride == 1; }

  /// The terms of each result.
  Dim countTerms() const;

  Axes kept, reduced;
};

/// Combines terms in an order that depends on their count alone, and that keeps long sums accurate.
class Fold {
public:
  /// A term has one element for each of `identities`.
  Fold(Code &code, Binary combiner, Elements identities)
      : code(code), combiner(combiner), identities(std::move(identities)) {}

  using Term = llvm::function_ref<Elements(const Index &)>;
  /// Combines the terms 0 to `count - 1`, in `ways` independent chains that hide the latency.
  Elements over(const Dim &count, int64_t ways, Term term) const;
  /// Combines the terms at the offsets along `axes`.
  Elements along(llvm::ArrayRef<Axis> axes, int64_t ways, Term term) const;
  Elements combine(Elements lhs, llvm::ArrayRef<Element> rhs) const;

private:
  /// One running total for each way.
  Elements overChains(const Dim &count, int64_t ways, Term term) const;

  Code &code;
  Binary combiner;
  Elements identities;
};

} // namespace ingot

#endif
