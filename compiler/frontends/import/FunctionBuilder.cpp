#include "compiler/frontends/import/FunctionBuilder.h"

using namespace mlir;

namespace ingot {

Tensor abandon(Builder &builder) {
  ScopedDiagnosticHandler silence(builder.getContext(), [](Diagnostic &) {});
  return builder.fail("");
}

std::vector<std::pair<Role, NamedTensor>> derivativesOf(const ResolvedSelection &selected) {
  std::vector<std::pair<Role, NamedTensor>> requests;
  for (auto [role, of] : {std::pair{Role::Gradient, &selected.gradientOf},
                          {Role::Jacobian, &selected.jacobianOf},
                          {Role::Hessian, &selected.hessianOf},
                          {Role::RowJacobian, &selected.rowJacobianOf},
                          {Role::RowHessian, &selected.rowHessianOf}})
    if (of->has_value())
      requests.emplace_back(role, **of);
  return requests;
}

FunctionBuilder::FunctionBuilder(ModuleOp module, StringRef name, VariableTable &variables)
    : EntryPoint(module, name), variables(variables) {
  outermost.inherit = [this](Variable &variable) { return valueAtEntry(variable); };
}

Tensor FunctionBuilder::valueAtEntry(Variable &variable) {
  Tensor &value = entryValues[&variable];
  if (value)
    return value;
  if (builder.failed() || failed(VariableTable::load(variable)))
    return abandon(builder);
  if (!variable.value && !(variable.isMutable && isFullyKnown(variable.shape))) {
    variables.reportUnset(variable);
    return abandon(builder);
  }
  if (std::optional<std::string> problem = findShapeProblem(*variable.shape))
    return builder.fail("reads the variable '" + variable.name + "', which " + *problem);

  OpBuilder::InsertionGuard guard(builder);
  Location user = builder.getLoc();
  builder.setInsertionPointToStart(&op.front());
  builder.setLoc(variable.location);
  variable.isUsed |= variable.isMutable;
  value = variable.isMutable
              ? initialValue(variable.name,
                             tensorType(builder.getContext(), *variable.dtype, *variable.shape))
              : builder.constant(*variable.value);
  builder.setLoc(user);
  return value;
}

Tensor FunctionBuilder::watch(Variable &variable) {
  Tensor value = valueAtEntry(variable);
  return entryValues[&variable] = identity(value);
}

void FunctionBuilder::write(Variable &variable, Tensor value) {
  if (builder.failed() || failed(VariableTable::load(variable))) {
    abandon(builder);
    return;
  }
  // A variable outlives the call, and so its sizes.
  Shape shape(value.shape());
  if (variable.shape)
    for (auto [size, declared] : llvm::zip(shape, *variable.shape))
      if (!size.isFixed() && !isOpen(declared))
        size = declared;
  builder.fixed(shape, "the shape of the variable '" + variable.name + "'");
  value = conform(value, shape);
  if (builder.failed())
    return;
  if (value.dtype() != variable.dtype || !matches(variable.shape, value.shape())) {
    builder.fail("cannot assign " + describeType(value.dtype(), value.shape()) + " to '" +
                 variable.name + "', which is " + nameOf(*variable.dtype) +
                 (variable.shape ? toString(*variable.shape) : ""));
  } else if (!variable.isMutable) {
    builder.fail("cannot assign to '" + variable.name + "' through a handle that comes this way");
  } else {
    variable.shape = Shape(value.shape());
    state->written[&variable] = value;
  }
}

bool FunctionBuilder::isSet(Variable &variable) const {
  for (const Definitions *scope = state; scope; scope = scope->parent)
    if (scope->written.contains(&variable))
      return true;
  return variable.hasValue() || variable.wasWritten;
}

Tensor FunctionBuilder::advanceStream(StringRef node, const Dim &advance) {
  Variable &stream = variables.hidden(("ingot.stream/" + node).str(), builder.getLoc());
  Tensor position = read(stream);
  write(stream, position + builder.integer(DType::U64, advance));
  return position;
}

Tensor FunctionBuilder::instanceSeed() {
  return read(variables.hidden(kSeedVariable, builder.getUnknownLoc()));
}

LogicalResult FunctionBuilder::finish() {
  if (builder.failed())
    return failure();
  for (auto [variable, value] : outermost.written) {
    variable->isUsed = variable->wasWritten = true;
    setFinalValue(variable->name, value);
  }
  return EntryPoint::finish();
}

} // namespace ingot
