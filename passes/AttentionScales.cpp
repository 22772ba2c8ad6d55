#include "passes/AttentionScales.h"

#include "kernels/Attention.h"
#include "passes/simplify/Rules.h"

using namespace mlir;

namespace ingot {

/// Far below the scale of any head. A factor from here to 1 keeps the queries in float32's range.
constexpr double kLeastFactor = 0x1p-10;

/// The same views of another tensor than the one behind them.
static Tensor withSource(Tensor views, Tensor source) {
  if (views.value() == withoutViews(views.value()))
    return source;
  Operation *view = views.value().getDefiningOp();
  Tensor operand = withSource(views.builder().wrap(view->getOperand(0)), source);
  return reapply(view, operand, views.dtype(), views.shape());
}

static void moveScale(Operation *scores) {
  auto scaled = withoutViews(scores->getOperand(1)).getDefiningOp<BinaryOp>();
  if (!scaled || scaled.getFunction() != Binary::Mul)
    return;
  for (unsigned side : {0, 1}) {
    double factor = splatOf(scaled->getOperand(side)).value_or(0);
    if (factor >= kLeastFactor && factor <= 1) {
      Builder builder(scores);
      Tensors operands = builder.wrap(scores->getOperands());
      Tensor keys = withSource(operands[1], builder.wrap(scaled->getOperand(1 - side)));
      return scores->setOperands({(operands[0] * factor).value(), keys.value()});
    }
  }
}

void moveScalesToQueries(ModuleOp module) {
  module.walk([](MatMulOp op) {
    if (std::optional<FusedAttention> attention = FusedAttention::endingIn(op))
      moveScale(attention->scores);
  });
}

} // namespace ingot
