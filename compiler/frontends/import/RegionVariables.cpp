#include "compiler/frontends/import/RegionVariables.h"

#include "llvm/ADT/SetVector.h"

namespace ingot {

BranchVariables::BranchVariables(Definitions &outer) : outer(outer) {
  sides.fill({[&outer](Variable &variable) { return outer.read(variable); }, &outer});
}

void BranchVariables::finish(IfBuilder &op, const Builder &builder) {
  llvm::SetVector<Variable *> written;
  for (bool side : {true, false})
    written.insert_range(llvm::make_first_range(sides[side].written));
  Tensors values(written.size());
  for (auto [variable, value] : llvm::zip_equal(written, values))
    op.join(sides[0].read(*variable), sides[1].read(*variable), value);
  if (builder.failed())
    return;
  op.finish();
  if (builder.failed())
    return;
  for (auto [variable, value] : llvm::zip_equal(written, values))
    outer.written[variable] = value;
}

void BranchVariables::keep(bool side) {
  for (auto [variable, value] : sides[side].written)
    outer.written[variable] = value;
}

size_t LoopVariables::carry(Variable &variable) {
  if (!numbers.contains(&variable))
    numbers[&variable] = op.carry(outer.read(variable));
  return numbers[&variable];
}

Definitions LoopVariables::in(Part part, std::function<bool(const Variable &)> mayChange) {
  auto inherit = [this, part, mayChange = std::move(mayChange)](Variable &variable) {
    bool isCarried = numbers.contains(&variable) || (mayChange && mayChange(variable));
    return isCarried ? op.get(carry(variable), part) : outer.read(variable);
  };
  return {inherit, &outer};
}

void LoopVariables::closeBody(const Definitions &body) {
  for (auto [variable, value] : body.written)
    op.set(carry(*variable), value);
}

void LoopVariables::leave() {
  for (auto [variable, number] : numbers)
    outer.written[variable] = op.get(number, Part::After);
}

} // namespace ingot
