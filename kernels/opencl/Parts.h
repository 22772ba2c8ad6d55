// Sums that are split across work-groups (split-K). One stage combines each part of a result's
// terms, and the next combines the parts. The order follows from the shapes alone, with no atomics,
// so a result is the same in every run.

#ifndef INGOT_KERNELS_OPENCL_PARTS_H
#define INGOT_KERNELS_OPENCL_PARTS_H

#include "kernels/opencl/Team.h"

namespace ingot::opencl {

using TermOf = llvm::function_ref<Elements(Stage &, const Index &result, const Index &term)>;
using FinishWith = llvm::function_ref<void(Stage &, const Index &result, const Elements &total)>;

/// How many parts keep a device busy and chains short; 1 if a split would not pay.
int64_t choosePartCount(const Kernel &kernel, const Sums &sums, const Dim &operations);

/// Sums whose terms are cut into `count` stretches. The number is fixed, and the length follows
/// the call's sizes, so that a short sum keeps its work-items.
struct Parts {
  Parts(const Sums &whole, int64_t count);

  /// For a result of `each`: the part, and the whole's result.
  std::pair<Index, Index> locate(Code &code, const Index &result) const;
  /// The identity, past the whole's last term.
  Elements termOf(Stage &stage, const Index &part, const Index &result, const Index &term,
                  TermOf wholeTerm) const;
  /// Where a part's total lies among the partial results.
  Index placeOf(const Index &part, const Index &result, int64_t element = 0) const {
    return (part * whole.width + element) * whole.results + result;
  }

  Temporary reserve(Kernel &kernel) const;
  /// Adds the stage that gives the partial results.
  Temporary combineEach(Kernel &kernel, const Dim &operations, TermOf term) const;
  /// Adds those that combine them. `operations` are those of `finish`.
  void combineAll(Kernel &kernel, const Temporary &partials, const Dim &operations,
                  FinishWith finish) const;

  Sums whole, each;
  int64_t count;
};

/// Adds the stages that compute `sums`, in as many parts as suit them.
void addSums(Kernel &kernel, const Sums &sums, const Dim &operations, TermOf term,
             FinishWith finish);

} // namespace ingot::opencl

#endif
