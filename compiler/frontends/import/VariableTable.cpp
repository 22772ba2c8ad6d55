#include "compiler/frontends/import/VariableTable.h"

#include "dialect/EntryPoint.h"

using namespace mlir;

namespace ingot {

Variable &VariableTable::add(Variable variable) {
  Variable &added = all.emplace_back(std::move(variable));
  byName[added.name] = &added;
  return added;
}

Variable &VariableTable::define(StringRef name, Location location, const Array &value) {
  if (Variable *known = find(name))
    return *known;
  return add({.name = name.str(),
              .location = location,
              .dtype = value.dtype(),
              .shape = toShape(value.shape()),
              .value = value,
              .isMutable = true});
}

Variable &VariableTable::hidden(StringRef name, Location location) {
  Variable &variable = define(name, location, Array(DType::U64, {}));
  variable.isHidden = true;
  return variable;
}

LogicalResult VariableTable::load(Variable &variable) {
  if (!variable.dtype)
    return emitError(variable.location, "does not hold real numbers or booleans");
  if (!variable.load)
    return success();
  llvm::Expected<Array> saved = std::exchange(variable.load, nullptr)();
  if (!saved)
    return emitError(variable.location)
           << "cannot be loaded: " << llvm::toString(saved.takeError());
  if (saved->dtype() != variable.dtype || !matches(variable.shape, toShape(saved->shape())))
    return emitError(variable.location)
           << "is " << nameOf(*variable.dtype) << (variable.shape ? toString(*variable.shape) : "")
           << ", but its saved value is " << describeType(saved->dtype(), saved->shape());
  variable.shape = toShape(saved->shape());
  variable.value = std::move(*saved);
  return success();
}

void VariableTable::reportUnset(const Variable &variable) const {
  emitError(variable.location, "is read, but nothing has given it a value");
}

void VariableTable::declareIn(ModuleOp module) const {
  MLIRContext *context = module.getContext();
  OpBuilder builder = OpBuilder::atBlockBegin(module.getBody());
  for (const Variable &variable : all) {
    if (!variable.isUsed)
      continue;
    auto op = VariableOp::create(builder, variable.location, variable.name,
                                 tensorType(context, *variable.dtype, *variable.shape),
                                 variable.value ? toAttribute(context, *variable.value) : nullptr,
                                 variable.isHidden);
    if (variable.isTrained)
      op->setAttr(kTrainedAttr, builder.getUnitAttr());
  }
}

} // namespace ingot
