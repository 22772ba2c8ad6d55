// A kernel's vectors end where the pattern of its loads does. A group norm over `[pixels, groups,
// channels]` has only a few channels in each group, so it would fill few lanes. Taking each channel
// on its own in all that touches the pixels fills them all.

#include "kernels/cpu/Tile.h"
#include "passes/Passes.h"
#include "passes/Replace.h"

namespace ingot {

#define GEN_PASS_DEF_LENGTHENRUNS
#include "passes/Passes.h.inc"

/// With fewer pixels, another kernel would cost more than it saves.
constexpr int64_t kMinPixels = 32;

/// Where the short run starts, if `few` has one element for each such run of `all`, and also for
/// many positions further out. Both shapes have one rank.
static std::optional<int64_t> findShortRun(Dims few, Dims all, int64_t lanes) {
  auto start = std::ssize(few);
  while (start > 0 && few[start - 1] == 1)
    --start;
  Dim run = product(all.drop_front(start));
  int64_t pixels = 1;
  for (auto [kept, size] : llvm::zip(few.take_front(start), all))
    pixels *= kept == 1 ? size.highest() : 1;
  bool isShort = run.isFixed() && run.value() > 1 && run.value() < lanes;
  return isShort && pixels >= kMinPixels ? std::optional(start) : std::nullopt;
}

/// Combines the pixels first, and then the runs.
static Tensor lengthen(ReduceOp op, Tensor x, int64_t lanes) {
  std::optional<int64_t> start = findShortRun(shapeOf(op), x.shape(), lanes);
  if (!start)
    return {};
  Ints outer = op.getAxes().take_while([&](int64_t axis) { return axis < *start; });
  return reduce(op.getCombiner(), reduce(op.getCombiner(), x, outer), op.getAxes());
}

/// Repeats along the runs first. A concatenation stores that, where a broadcast would be a view.
static Tensor lengthen(BroadcastOp op, Tensor x, int64_t lanes) {
  Dims all = shapeOf(op);
  Shape few(all.size() - x.rank(), 1);
  llvm::append_range(few, x.shape());
  std::optional<int64_t> start = findShortRun(few, all, lanes);
  if (!start)
    return {};
  Dims run = all.drop_front(*start);
  Tensor runs = concat(Tensors(product(run).value(), reshape(x, {x.size(), 1})), 1);
  llvm::copy(run, few.begin() + *start);
  return broadcast(reshape(runs, few), all);
}

namespace {
struct LengthenRuns : impl::LengthenRunsBase<LengthenRuns> {
  void runOnOperation() override {
    mlir::FailureOr<Target> target = Target::of(getOperation());
    auto rewrite = [&](auto op, Builder &builder) {
      return lengthen(op, builder.wrap(op.getInput()), lanesOf(*target, dtypeOf(op)));
    };
    if (mlir::failed(target) || mlir::failed(replaceEach<ReduceOp>(getOperation(), rewrite)) ||
        mlir::failed(replaceEach<BroadcastOp>(getOperation(), rewrite)))
      signalPassFailure();
  }
};
} // namespace

} // namespace ingot
