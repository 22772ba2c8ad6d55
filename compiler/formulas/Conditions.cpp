#include "compiler/formulas/Conditions.h"

using llvm::function_ref;

namespace ingot {

static bool isDecided(const Condition &condition) { return always(condition) || never(condition); }

Tensor whether(Builder &builder, const Condition &condition) {
  if (isDecided(condition))
    return builder.scalar(DType::Bool, always(condition) ? 1 : 0);
  return builder.integer(DType::I64, condition.slack()) >= 0;
}

Tensor selectBySize(const Condition &condition, function_ref<Tensor()> ifTrue,
                    function_ref<Tensor()> ifFalse) {
  if (isDecided(condition))
    return always(condition) ? ifTrue() : ifFalse();
  Tensor first = ifTrue(), second = ifFalse();
  return select(whether(first.builder(), condition), first, second);
}

Tensor branchBySize(Builder &builder, const Condition &condition, function_ref<Tensor()> ifTrue,
                    function_ref<Tensor()> ifFalse) {
  if (isDecided(condition))
    return always(condition) ? ifTrue() : ifFalse();
  Tensors results = builder.conditional(
      whether(builder, condition), [&] { return Tensors{ifTrue()}; },
      [&] { return Tensors{ifFalse()}; });
  return builder.failed() ? builder.wrap(mlir::Value()) : results.front();
}

std::pair<Tensor, Tensor> withCommonSizes(Tensor x, Tensor y) {
  std::optional<Shape> common = broadcastShapes(x.shape(), y.shape());
  if (!common)
    return {x, y};
  auto adapted = [&](Tensor operand) {
    Shape shape(operand.shape());
    for (auto [size, wanted] : llvm::zip(llvm::reverse(shape), llvm::reverse(*common)))
      size = size == 1 ? size : wanted;
    return broadcast(operand, shape);
  };
  return {adapted(x), adapted(y)};
}

void checkIf(const Condition &matters, Tensor condition, const llvm::Twine &message) {
  Builder &builder = condition.builder();
  if (possibly(matters))
    builder.check(always(matters) ? condition : condition | whether(builder, !matters), message);
}

} // namespace ingot
