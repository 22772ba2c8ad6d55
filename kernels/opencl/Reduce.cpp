// Reductions. A team of work-items makes one pass over its elements for each reduction of the
// kernel, and a last one for results of the full size: that is softmax and layer norm. Where teams
// would be too few, each pass has stages of its own.

#include "kernels/Reduction.h"
#include "kernels/opencl/Parts.h"

using namespace mlir;

namespace ingot::opencl {

namespace {
class Reductions {
public:
  explicit Reductions(Kernel &kernel);
  void schedule();

private:
  static Sums sumsOf(ReduceOp op);
  static Elements termOf(Stage &stage, ReduceOp op, const Index &row, const Index &term);
  bool hasResultOf(const Dim &elements) const;

  void addOneStage();
  void addStagesForEach();

  Kernel &kernel;
  SmallVector<ReduceOp> ops;
  Dim rows, length, size;
  /// Whether some results have an element for each term, and whether some have one for each row.
  bool storesTerms, storesRows;
  /// Of each pass over the terms.
  Dim operations;
};
} // namespace

Reductions::Reductions(Kernel &kernel)
    : kernel(kernel), ops(llvm::map_to_vector(kernel.anchors(), llvm::CastTo<ReduceOp>)),
      rows(sizeOf(ops.front())), length(sumsOf(ops.front()).terms),
      size(sizeOf(ops.front().getInput())), storesTerms(size != rows && hasResultOf(size)),
      storesRows(hasResultOf(rows)),
      operations(kernel.operations / (ops.size() + (storesTerms ? 1 : 0))) {}

Sums Reductions::sumsOf(ReduceOp op) {
  ReductionAxes axes(op);
  return {sizeOf(op), axes.countTerms(), axes.combinesRuns(), op.getCombiner(), dtypeOf(op)};
}

Elements Reductions::termOf(Stage &stage, ReduceOp op, const Index &row, const Index &term) {
  ReductionAxes axes(op);
  Index first = stage.code.offsetAlong(row, axes.kept);
  return {stage.emitter.at(op.getInput(), first + stage.code.offsetAlong(term, axes.reduced))};
}

bool Reductions::hasResultOf(const Dim &elements) const {
  return llvm::any_of(kernel.results(), [&](Value result) { return sizeOf(result) == elements; });
}

void Reductions::schedule() {
  if (choosePartCount(kernel, sumsOf(ops.front()), kernel.operations) == 1)
    addOneStage();
  else
    addStagesForEach();
}

void Reductions::addOneStage() {
  TeamLayout layout(kernel, sumsOf(ops.front()));
  kernel.addStage({kernel.operations, ceilDiv(length, layout.size)}, [&](Stage &stage) {
    Emitter &emitter = stage.emitter;
    Team::forEachResult(stage, layout, [&](Team &team) {
      for (ReduceOp op : ops)
        emitter.provide(op, team.combine(sumsOf(op), [&](const Index &term) {
          return termOf(stage, op, team.result, term);
        })[0]);
      if (storesTerms)
        team.forEachTerm(length, [&](const Index &term) {
          emitter.storeResults(team.result * length + term, size);
        });
      // The row's own result may replace an input that the others are still reading.
      if (storesTerms && storesRows)
        team.meet();
      if (storesRows)
        team.once([&] { emitter.storeResults(team.result, rows); });
    });
  });
}

void Reductions::addStagesForEach() {
  SmallVector<Temporary> totals;
  auto provideTotals = [&](Stage &stage, const Index &row) {
    for (auto [op, total] : llvm::zip(ops, totals))
      stage.emitter.provide(op, stage.load(total, row));
  };
  for (ReduceOp op : ops) {
    bool isLast = op == ops.back() && !storesTerms;
    Temporary total = kernel.reserve(dtypeOf(op), rows);
    auto term = [&](Stage &stage, const Index &row, const Index &number) {
      provideTotals(stage, row);
      return termOf(stage, op, row, number);
    };
    addSums(kernel, sumsOf(op), operations, term,
            [&](Stage &stage, const Index &row, const Elements &sum) {
              if (!isLast)
                return stage.store(total, row, sum[0]);
              provideTotals(stage, row);
              stage.emitter.finish(op, row, sum[0]);
            });
    totals.push_back(total);
  }
  if (!storesTerms)
    return;
  auto addStore = [&](const Dim &each, const Dim &work) {
    kernel.addStage({work}, [&](Stage &stage) {
      stage.forEachItem(rows * each, [&](const Index &index) {
        provideTotals(stage, stage.code.divide(index, each));
        stage.emitter.storeResults(index, rows * each);
      });
    });
  };
  addStore(length, operations);
  if (storesRows)
    addStore(1, rows);
}

void schedule(Kernel &kernel, ReduceOp) { Reductions(kernel).schedule(); }

} // namespace ingot::opencl
