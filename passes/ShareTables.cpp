// A language model often ties its embedding to its last product, which multiplies by the transpose
// of that table. The product needs panels. A gather reads so little that it can read those too.

#include "dialect/Strided.h"
#include "dialect/Tensor.h"
#include "dialect/Widening.h"
#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"

using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_SHARETABLES
#include "passes/Passes.h.inc"

/// Fewer elements are not worth a gather whose rows are scattered.
constexpr int64_t kMinElements = 1 << 14;

static bool isOnlyGathered(Value value) {
  return !value.use_empty() && llvm::all_of(value.getUses(), [](mlir::OpOperand &use) {
    mlir::Operation *user = use.getOwner();
    return use.getOperandNumber() == 0 &&
           (mlir::isa<GatherOp>(user) || (decodes(user) && isOnlyGathered(user->getResult(0))));
  });
}

namespace {
/// The constant operand of a `packed_matmul`: `[panels, steps, width * group]`.
struct Panels {
  /// Whether the rows of the table are their columns, bit for bit.
  bool hold(ConstantOp table) {
    Ints shape = fixedShapeOf(table), own = fixedShapeOf(constant);
    int64_t rows = shape[0], depth = shape[1], steps = own[1], width = own[2] / group;
    if (dtypeOf(table) != dtypeOf(constant) || depth != steps * group ||
        llvm::divideCeilSigned(rows, width) != own[0])
      return false;
    Array wanted = toArray(table.getValue()), packed = toArray(constant.getValue());
    int64_t rowBytes = depth * bytesOf(wanted.dtype());
    return llvm::all_of(llvm::seq(own[0]), [&](int64_t panel) {
      int64_t first = panel * width, count = std::min(width, rows - first);
      Array found = extract(packed, {first * depth, {group, own[2], 1}}, {count, steps, group});
      return found.bytes() == wanted.bytes().slice(first * rowBytes, count * rowBytes);
    });
  }

  /// The table, as a view of a copy of the constant, which may be in another function.
  Tensor viewAs(ConstantOp table, Builder &builder) {
    Tensor panels = builder.wrap(builder.clone(*constant)->getResult(0));
    Tensor split = reshape(panels, {panels.dim(0), panels.dim(1), panels.dim(2) / group, group});
    Tensor rows = reshape(moveAxis(split, 2, 1), {-1, shapeOf(table)[1]});
    return sliceAxis(rows, 0, 0, shapeOf(table)[0]);
  }

  ConstantOp constant;
  int64_t group;
};

struct ShareTables : impl::ShareTablesBase<ShareTables> {
  void runOnOperation() override {
    llvm::SmallVector<Panels> candidates;
    getOperation().walk([&](PackedMatMulOp op) {
      auto constant = withoutDecoding(op.getRhs()).getDefiningOp<ConstantOp>();
      if (constant && rankOf(constant) == 3)
        candidates.push_back({constant, op.groupSize()});
    });
    BlobReleaser blobs(getOperation());
    getOperation().walk([&](ConstantOp table) {
      if (rankOf(table) != 2 || sizeOf(table).value() < kMinElements || !isOnlyGathered(table))
        return;
      auto *tied = llvm::find_if(candidates, [&](Panels &own) { return own.hold(table); });
      if (tied == candidates.end())
        return;
      Builder builder(table);
      table.replaceAllUsesWith(tied->viewAs(table, builder).value());
      blobs.erase(table);
    });
    localizeViews(getOperation());
  }
};
} // namespace

} // namespace ingot
