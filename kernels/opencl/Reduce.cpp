// Reductions. A team of work-items makes one pass over its elements for each reduction of the
// kernel, and a last one for results of the full size: that is softmax and layer norm.

#include "kernels/Reduction.h"
#include "kernels/opencl/Team.h"

using namespace mlir;

namespace ingot::opencl {

static Element reduce(Kernel &kernel, Team &team, ReduceOp op) {
  ReductionAxes axes(op);
  Index base = kernel.code.offsetAlong(team.result, axes.kept);
  return team.combine(op.getCombiner(), dtypeOf(op.getInput()), [&](const Index &term) {
    return kernel.emitter.at(op.getInput(), base + kernel.code.offsetAlong(term, axes.reduced));
  });
}

void schedule(Kernel &kernel, ReduceOp) {
  Emitter &emitter = kernel.emitter;
  SmallVector<Operation *> reductions = emitter.anchors();
  auto first = cast<ReduceOp>(reductions.front());
  Dim rows = sizeOf(first.getResult()), length = ReductionAxes(first).countTerms(),
      size = sizeOf(first.getInput());
  auto hasResultOf = [&](const Dim &elements) {
    return llvm::any_of(emitter.results(),
                        [&](Value result) { return sizeOf(result) == elements; });
  };

  Team::forEachResult(kernel, rows, length, ReductionAxes(first).combinesRuns(), [&](Team &team) {
    for (Operation *op : reductions)
      emitter.provide(op, reduce(kernel, team, cast<ReduceOp>(op)));
    if (size != rows && hasResultOf(size)) {
      team.forEachTerm(
          [&](const Index &term) { emitter.storeResults(team.result * length + term, size); });
      if (!hasResultOf(rows))
        return;
      // The row's own result may replace an input that the others are still reading.
      team.meet();
    }
    team.once([&] { emitter.storeResults(team.result, rows); });
  });
}

} // namespace ingot::opencl
