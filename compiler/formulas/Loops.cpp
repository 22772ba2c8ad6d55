#include "compiler/formulas/Loops.h"

#include "compiler/formulas/Common.h"

namespace ingot {

Tensors repeat(Dim count, Tensors state,
               llvm::function_ref<Tensors(Tensor, llvm::ArrayRef<Tensor>)> round) {
  Builder &builder = state.front().builder();
  if (count == 0)
    return state;
  state.push_back(builder.integer(DType::I32, 0));
  state = builder.loop(
      state, [&](auto values) { return values.back() < count; },
      [&](llvm::ArrayRef<Tensor> values) {
        Tensors next = round(values.back(), values.drop_back());
        next.push_back(values.back() + 1);
        return next;
      });
  state.pop_back();
  return state;
}

Tensor isAnyUnsettled(Tensor flags) {
  Tensor any = reduce(Binary::Or, flags, axesBetween(0, flags.rank()));
  if (any.value() != flags.value() && any)
    any.value().getDefiningOp()->setDiscardableAttr(kSettlesAttr, any.builder().getUnitAttr());
  return reshape(any, {});
}

} // namespace ingot
