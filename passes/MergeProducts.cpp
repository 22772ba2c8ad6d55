// A product with a row or two is as slow as its weights are to load. A recurrent cell has one for
// each step's input, and since the inputs are all there from the start, one product can do for all.

#include "dialect/Access.h"
#include "dialect/Sizes.h"
#include "dialect/Tensor.h"
#include "kernels/cpu/Tile.h"
#include "kernels/opencl/Costs.h"
#include "passes/Passes.h"
#include "passes/Views.h"

#include "llvm/ADT/MapVector.h"

using mlir::Operation;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_MERGEPRODUCTS
#include "passes/Passes.h.inc"

/// The merged result must stay near the core until its last row is used.
constexpr int64_t kMaxMergedBytes = 512 << 10;
/// On a GPU a product in a loop costs a launch in every step, however many rows it has.
constexpr int64_t kMaxMergedBytesOnGpu = 64 << 20;

static bool isThin(MatMulOp op) {
  return rankOf(op.getLhs()) == 2 && always(shapeOf(op.getLhs()).front() < kBusyAccumulators);
}

static void replace(MatMulOp op, Tensor result) {
  op.replaceAllUsesWith(reshape(result, shapeOf(op.getResult())).value());
  op.erase();
}

/// The one axis along which a slice takes a single element, if it takes all of the others.
static std::optional<int64_t> stepAxisOf(Operation *slice) {
  Dims all = shapeOf(slice->getOperand(0)), one = shapeOf(slice->getResult(0));
  int64_t axis = llvm::mismatch(all, one).first - all.begin();
  if (axis == std::ssize(all) || one[axis] != 1 ||
      one.drop_front(axis + 1) != all.drop_front(axis + 1))
    return std::nullopt;
  return axis;
}

/// In a loop, `matmul(steps[i], w)` becomes `matmul(steps, w)[i]`.
static void hoistFromLoop(MatMulOp op, int64_t maxBytes) {
  auto loop = mlir::dyn_cast<mlir::scf::WhileOp>(op->getParentOp());
  auto step = withoutReshapes(op.getLhs()).getDefiningOp<DynamicSliceOp>();
  if (!loop || !step || !canCloneViewsBefore(op.getRhs(), loop))
    return;
  std::optional<int64_t> axis = stepAxisOf(step);
  if (!axis || !canCloneViewsBefore(step.getInput(), loop) || usesAnyOf(op, namesDefinedIn(loop)))
    return;
  Dim count = shapeOf(step.getInput())[*axis];
  if (possibly(count * bytesOf(op.getResult()) > maxBytes))
    return;

  Builder builder(loop);
  builder.setLoc(op.getLoc());
  Tensor steps = moveAxis(builder.wrap(cloneViews(step.getInput(), builder)), *axis, 0);
  Tensor products =
      matmul(reshape(steps, {count * shapeOf(op.getLhs()).front(), shapeOf(op.getLhs()).back()}),
             builder.wrap(cloneViews(op.getRhs(), builder)));
  builder.setInsertionPoint(op);
  Tensor position = builder.wrap(step.getStarts()[*axis]);
  replace(op, dynamicSlice(reshape(products, {count, sizeOf(op.getResult())}),
                           {position, position.scalar(0)}, {1, sizeOf(op.getResult())}));
}

static SliceOp sliceOf(MatMulOp op) {
  return withoutReshapes(op.getLhs()).getDefiningOp<SliceOp>();
}

/// `ops` multiply slices of one tensor by one matrix. Each is one step along `axis`.
static void mergeSteps(llvm::ArrayRef<MatMulOp> ops, int64_t axis) {
  MatMulOp first = ops.front();
  Value whole = sliceOf(first).getInput();
  Dim steps = shapeOf(whole)[axis], rows = shapeOf(first.getLhs()).front();
  if (possibly(2 * std::ssize(ops) <= steps) ||
      possibly(steps * bytesOf(first.getResult()) > kMaxMergedBytes))
    return;
  Builder builder(first);
  Tensor inputs = reshape(moveAxis(builder.wrap(whole), axis, 0),
                          {steps * rows, shapeOf(first.getLhs()).back()});
  Tensor products = matmul(inputs, builder.wrap(first.getRhs()));
  for (MatMulOp op : ops) {
    builder.setInsertionPoint(op);
    Dim step = sliceOf(op).getStarts()[axis];
    replace(op, sliceAxis(products, 0, step * rows, rows));
  }
}

namespace {
struct MergeProducts : impl::MergeProductsBase<MergeProducts> {
  void runOnOperation() override {
    bool isForGpus =
        getOperation()->hasAttr(kTargetAttr) && opencl::isForGpus(*Target::of(getOperation()));
    getOperation().walk([&](MatMulOp op) {
      if (isForGpus ? rankOf(op.getLhs()) == 2 : isThin(op))
        hoistFromLoop(op, isForGpus ? kMaxMergedBytesOnGpu : kMaxMergedBytes);
    });

    using Key = std::tuple<Value, int64_t, Value, mlir::Block *>;
    llvm::MapVector<Key, llvm::SmallVector<MatMulOp>> siblings;
    getOperation().walk([&](MatMulOp op) {
      SliceOp slice = sliceOf(op);
      if (!slice || !isThin(op) ||
          llvm::any_of(slice.getSteps(), [](int64_t step) { return step != 1; }))
        return;
      if (std::optional<int64_t> axis = stepAxisOf(slice))
        siblings[{slice.getInput(), *axis, op.getRhs(), op->getBlock()}].push_back(op);
    });
    for (auto &[key, ops] : siblings)
      mergeSteps(ops, std::get<1>(key));
  }
};
} // namespace

} // namespace ingot
