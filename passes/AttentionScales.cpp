#include "passes/AttentionScales.h"

#include "kernels/Attention.h"
#include "passes/simplify/Rules.h"

using namespace mlir;

namespace ingot {

/// The least is far below the scale of any head, and keeps the queries in float32's range.
static bool isScale(double factor) { return factor >= 0x1p-10 && factor <= 1; }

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
    if (isScale(factor)) {
      Builder builder(scores);
      Tensors operands = builder.wrap(scores->getOperands());
      Tensor keys = withSource(operands[1], builder.wrap(scaled->getOperand(1 - side)));
      return scores->setOperands({(operands[0] * factor).value(), keys.value()});
    }
  }
}

/// A division of every score takes up to half as long as the product that gives it.
static void multiplyByInverse(Operation *op) {
  auto quotient = dyn_cast<BinaryOp>(op);
  if (!quotient || quotient.getFunction() != Binary::Div || dtypeOf(quotient) != DType::F32)
    return;
  if (double divisor = splatOf(quotient.getRhs()).value_or(0); isScale(1 / divisor)) {
    Builder builder(op);
    quotient.replaceAllUsesWith((builder.wrap(quotient.getLhs()) * (1 / divisor)).value());
    quotient.erase();
  }
}

void cheapenAttentionScales(ModuleOp module) {
  module.walk([](MatMulOp op) {
    if (std::optional<FusedAttention> attention = FusedAttention::endingIn(op)) {
      moveScale(attention->scores);
      llvm::for_each(attention->inner, multiplyByInverse);
    }
  });
}

} // namespace ingot
