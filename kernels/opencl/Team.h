// The work-items of one group that compute one result of a reduction or a scan together.

#ifndef INGOT_KERNELS_OPENCL_TEAM_H
#define INGOT_KERNELS_OPENCL_TEAM_H

#include "kernels/opencl/Kernel.h"

namespace ingot::opencl {

/// Results that each combine as many terms.
struct Sums {
  Dim results, terms;
  /// Whether a result's terms are neighbours in memory, as opposed to those of two results.
  bool termsAreRuns;
  Binary combiner;
  DType dtype;
  /// The elements of a term, and of a result.
  int64_t width = 1;
};

/// How work-groups are divided into teams.
struct TeamLayout {
  TeamLayout(const Kernel &kernel, const Sums &sums);

  Dim results;
  bool membersAreNeighbours;
  int64_t groupSize, size;
};

class Team {
public:
  /// Runs `body` with a team for each result.
  static void forEachResult(Stage &stage, const TeamLayout &layout,
                            llvm::function_ref<void(Team &)> body);

  using Term = llvm::function_ref<Elements(const Index &)>;
  /// Combines one result's terms. Every member gets the total.
  Elements combine(const Sums &sums, Term term);
  /// Gives `visit` each term's number, and `start` combined with the terms up to and including it.
  void scan(const Sums &sums, Element start, Term term,
            llvm::function_ref<void(const Index &, Element)> visit);
  /// Visits each of `count` terms on one member.
  void forEachTerm(const Dim &count, llvm::function_ref<void(const Index &)> body);
  /// Runs `body` on one member.
  void once(llvm::function_ref<void()> body);
  /// Waits for the other members.
  void meet();

  /// The team's result. The last group may have spare teams, which repeat the last result so that
  /// they pass the same barriers, but take no part in `forEachTerm`, `once` and visits.
  Index result;

private:
  /// Of the values of all the members, and of those before this one.
  struct Totals {
    Elements all, before;
  };

  Team(Stage &stage, int64_t size) : stage(stage), code(stage.code), size(size) {}
  Totals exchange(Binary combiner, const Elements &own);

  Stage &stage;
  Code &code;
  int64_t size;
  /// The team's number in its group, and the work-item's in its team.
  Index number, member;
  Element isNeeded;
};

} // namespace ingot::opencl

#endif
