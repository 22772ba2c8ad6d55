// The work-items that compute one result of a reduction together.

#ifndef INGOT_KERNELS_OPENCL_TEAM_H
#define INGOT_KERNELS_OPENCL_TEAM_H

#include "kernels/opencl/Kernel.h"

namespace ingot::opencl {

class Team {
public:
  /// Runs `body` with a team for each of `results`, which have `terms` terms each. `termsAreRuns`
  /// says whether a result's terms are neighbours in memory, as opposed to those of two results.
  static void forEachResult(Kernel &kernel, const Dim &results, const Dim &terms, bool termsAreRuns,
                            llvm::function_ref<void(Team &)> body);

  /// Combines all the terms. Every member gets the result.
  Element combine(Binary combiner, DType dtype, llvm::function_ref<Element(const Index &)> term);
  /// Visits each term on one member.
  void forEachTerm(llvm::function_ref<void(const Index &)> body);
  /// Runs `body` on one member.
  void once(llvm::function_ref<void()> body);
  /// Waits for the other members.
  void meet();

  /// The team's result. The last group may have spare teams, which repeat the last result so that
  /// they pass the same barriers, but take no part in `forEachTerm` and `once`.
  Index result;

private:
  Team(Kernel &kernel, const Dim &terms, int64_t size) : kernel(kernel), terms(terms), size(size) {}
  Element combineMembers(Binary combiner, Element own);

  Kernel &kernel;
  Dim terms;
  int64_t size;
  /// The team's number in its group, and the work-item's in its team.
  Index number, member;
  Element isNeeded;
};

} // namespace ingot::opencl

#endif
