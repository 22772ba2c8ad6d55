#include "passes/AttentionMasks.h"

#include "kernels/Attention.h"

using namespace mlir;

namespace ingot {

/// A smaller mask stays in the cache, and is quicker to load than to compute for every head.
constexpr int64_t kMinMaskElements = 1 << 19;
/// Room for a causal mask with padding and a sliding window.
constexpr int64_t kMaxMaskInstructions = 16;

static bool isLarge(Value value) {
  return sizeOf(value).highest() >= kMinMaskElements && !value.getDefiningOp<IotaOp>();
}

namespace {
class MaskInliner {
public:
  explicit MaskInliner(Operation *user) : builder(user) {}

  /// Whether the value's large parts are few and cheap, and none of them is in memory.
  bool isCheap(Value value) {
    value = withoutViews(value);
    if (!isLarge(value))
      return true;
    Operation *op = value.getDefiningOp();
    return op && isPointwise(op) && ++instructions <= kMaxMaskInstructions &&
           llvm::all_of(op->getOperands(), [&](Value operand) { return isCheap(operand); });
  }

  /// A copy in which the views are below the large pointwise ops. The first of `views` comes last.
  Value copy(Value value, SmallVector<Operation *> views = {}) {
    for (Value source = withoutViews(value); value != source; value = views.back()->getOperand(0))
      views.push_back(value.getDefiningOp());
    if (!isLarge(value)) {
      for (Operation *view : llvm::reverse(views))
        value = cloneAs(view, value, view->getResult(0), dtypeOf(value));
      return value;
    }
    Operation *op = value.getDefiningOp();
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value x) { return copy(x, views); });
    return cloneAs(op, operands, views.empty() ? value : views.front()->getResult(0),
                   dtypeOf(value));
  }

private:
  Value cloneAs(Operation *op, ValueRange operands, Value shaped, DType dtype) {
    Operation *clone = builder.clone(*op);
    clone->setOperands(operands);
    clone->getResult(0).setType(tensorType(builder.getContext(), dtype, shapeOf(shaped)));
    return clone->getResult(0);
  }

  OpBuilder builder;
  int64_t instructions = 0;
};
} // namespace

void inlineAttentionMasks(Block &block) {
  for (Operation &product : block) {
    std::optional<FusedAttention> attention = FusedAttention::endingIn(&product);
    if (!attention)
      continue;
    for (Operation *op : llvm::make_filter_range(attention->inner, isPointwise)) {
      for (OpOperand &operand : op->getOpOperands()) {
        MaskInliner inliner(op);
        if (!attention->inner.contains(operand.get().getDefiningOp()) &&
            isLarge(withoutViews(operand.get())) && inliner.isCheap(operand.get()))
          operand.set(inliner.copy(operand.get()));
      }
    }
  }
}

} // namespace ingot
