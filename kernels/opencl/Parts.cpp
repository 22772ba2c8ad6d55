#include "kernels/opencl/Parts.h"

using namespace mlir;

namespace ingot::opencl {

/// A work-item that took fewer terms would spend its time on handing its total on.
constexpr int64_t kMinChain = 16;

int64_t choosePartCount(const Kernel &kernel, const Sums &sums, const Dim &operations) {
  int64_t team = TeamLayout(kernel, sums).size;
  int64_t items = (sums.results * team).highest(), chain = ceilDiv(sums.terms, team).highest();
  if (items == 0 || !isWorthSplitting(items, chain, operations.highest()))
    return 1;
  // Teams shrink as the parts give them company, down to one item unless terms are runs.
  int64_t longest = sums.termsAreRuns ? chain : sums.terms.highest();
  int64_t wanted = partsToFill(kBusyItems, items, longest);
  int64_t bytes = (sums.results * sums.width * bytesOf(sums.dtype)).highest();
  return std::max<int64_t>(std::min({wanted, chain / kMinChain, mostPartsOf(bytes)}), 1);
}

Parts::Parts(const Sums &whole, int64_t count) : whole(whole), each(whole), count(count) {
  each.results = whole.results * count;
  each.terms = ceilDiv(whole.terms, count);
}

std::pair<Index, Index> Parts::locate(Code &code, const Index &result) const {
  return count == 1 ? std::pair(Index(), result) : code.divideWithRest(result, whole.results);
}

Elements Parts::termOf(Stage &stage, const Index &part, const Index &result, const Index &term,
                       TermOf wholeTerm) const {
  return stage.below(part * each.terms + term, whole.terms,
                     stage.code.constant(identityOf(whole.combiner, whole.dtype)),
                     [&](const Index &number) { return wholeTerm(stage, result, number); });
}

Temporary Parts::reserve(Kernel &kernel) const {
  return kernel.reserve(whole.dtype, each.results * whole.width);
}

/// One stage, with a team for each result.
static void addTeams(Kernel &kernel, const Sums &sums, const Dim &operations, TermOf term,
                     FinishWith finish) {
  TeamLayout layout(kernel, sums);
  kernel.addStage({operations, ceilDiv(sums.terms, layout.size)}, [&](Stage &stage) {
    Team::forEachResult(stage, layout, [&](Team &team) {
      Elements total =
          team.combine(sums, [&](const Index &number) { return term(stage, team.result, number); });
      team.once([&] { finish(stage, team.result, total); });
    });
  });
}

Temporary Parts::combineEach(Kernel &kernel, const Dim &operations, TermOf term) const {
  Temporary partials = reserve(kernel);
  auto termOfPart = [&](Stage &stage, const Index &which, const Index &number) {
    auto [part, result] = locate(stage.code, which);
    return termOf(stage, part, result, number, term);
  };
  addTeams(kernel, each, operations, termOfPart,
           [&](Stage &stage, const Index &which, const Elements &total) {
             auto [part, result] = locate(stage.code, which);
             for (int64_t element : llvm::seq(whole.width))
               stage.store(partials, placeOf(part, result, element), total[element]);
           });
  return partials;
}

void Parts::combineAll(Kernel &kernel, const Temporary &partials, const Dim &operations,
                       FinishWith finish) const {
  Sums sums = whole;
  sums.terms = count;
  sums.termsAreRuns = whole.results == 1;
  auto term = [&](Stage &stage, const Index &result, const Index &part) {
    return llvm::map_to_vector<4>(llvm::seq(whole.width), [&](int64_t element) {
      return stage.load(partials, placeOf(part, result, element));
    });
  };
  addSums(kernel, sums, operations + each.results * whole.width, term, finish);
}

void addSums(Kernel &kernel, const Sums &sums, const Dim &operations, TermOf term,
             FinishWith finish) {
  Parts parts(sums, choosePartCount(kernel, sums, operations));
  if (parts.count == 1)
    return addTeams(kernel, sums, operations, term, finish);
  parts.combineAll(kernel, parts.combineEach(kernel, operations, term), 0, finish);
}

} // namespace ingot::opencl
