#include "dialect/Access.h"
#include "dialect/Widening.h"
#include "passes/ControlFlow.h"
#include "passes/DeadCode.h"
#include "passes/Passes.h"

#include "dialect/Tensor.h"

using mlir::OpOperand;
using mlir::Value;

namespace ingot {

#define GEN_PASS_DEF_PACKNIBBLES
#include "passes/Passes.h.inc"

/// Smaller tensors would save less than the code that unpacks them takes.
constexpr int64_t kMinElements = 1024;
/// The levels of a signed half of a byte are those from `-kHalf` to just below `kHalf`.
constexpr int64_t kHalf = 8;

/// Rows `2 * i` and `2 * i + 1` of `levels - offset` in one.
static Array joinRows(const Array &levels, int64_t offset) {
  IntVector shape(levels.shape());
  shape.end()[-2] /= 2;
  Array joined(DType::I8, shape);
  const uint8_t *source = levels.elements<uint8_t>().data();
  int64_t width = shape.back();
  for (auto [index, byte] : llvm::enumerate(joined.elements<uint8_t>())) {
    const uint8_t *first = source + 2 * index - index % width;
    byte = static_cast<uint8_t>(((first[0] - offset) & 15) | (first[width] - offset) << 4);
  }
  return joined;
}

static bool readsWeights(OpOperand &use) {
  mlir::Operation *user = use.getOwner();
  if (mlir::isa<ViewOp>(user))
    return llvm::all_of(user->getUses(), readsWeights);
  bool isFirst = use.getOperandNumber() == 0;
  return isPackedOperand(use) || (isFirst && mlir::isa<DequantizeOp, GatherOp>(user));
}

static void pack(ConstantOp op, BlobReleaser &blobs) {
  DType dtype = dtypeOf(op);
  if (!isInteger(dtype) || bytesOf(dtype) != 1 || rankOf(op) < 2 ||
      sizeOf(op).value() < kMinElements || shapeOf(op).end()[-2] % 2 != 0 || op.use_empty() ||
      !llvm::all_of(op->getUses(), readsWeights))
    return;
  IntegerRange range = IntegerRange::of(op);
  int64_t offset = range.high < kHalf ? 0 : kHalf;
  if (range.low - offset < -kHalf || range.high - offset >= kHalf)
    return;

  Builder builder(op);
  Tensor bytes = builder.constant(joinRows(toArray(op.getValue()), offset));
  for (OpOperand &use : llvm::make_early_inc_range(op->getUses())) {
    builder.setInsertionPoint(use.getOwner());
    // The halves are taken apart in the lanes that they are computed in.
    auto real = mlir::dyn_cast<DequantizeOp>(use.getOwner());
    DType lanes = real && dtypeOf(real) == DType::I16 ? DType::I16 : DType::I32;
    Tensor halves =
        builder.make<NibblesOp>(lanes, {}, bytes, static_cast<uint64_t>(bytes.rank() - 2));
    if (real && offset != 0)
      real.getZeroMutable().assign(
          widen(builder.wrap(real.getZero()), DType::I32, builder.integer(DType::I32, offset))
              .value());
    use.set((real ? halves : widen(halves, dtype, builder.integer(DType::I32, -offset))).value());
  }
  blobs.erase(op);
}

namespace {
struct PackNibbles : impl::PackNibblesBase<PackNibbles> {
  void runOnOperation() override {
    BlobReleaser blobs(getOperation());
    getOperation().walk([&](ConstantOp op) { pack(op, blobs); });
  }
};
} // namespace

} // namespace ingot
