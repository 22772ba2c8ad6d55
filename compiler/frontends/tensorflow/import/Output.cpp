#include "compiler/frontends/tensorflow/import/Output.h"

#include "compiler/frontends/tensorflow/import/Variables.h"

using namespace mlir;

namespace ingot {

std::string describe(const Output &output) {
  if (const auto *tensor = std::get_if<Tensor>(&output))
    return describeType(tensor->dtype(), tensor->shape());
  if (const auto *complex = std::get_if<Complex>(&output))
    return "a complex tensor of the shape " + toString(complex->real.shape());
  if (const auto *reference = std::get_if<Reference>(&output))
    return "the variable '" + reference->variable->name + "'";
  if (std::holds_alternative<TableHandle>(output))
    return "a lookup table";
  if (const auto *list = std::get_if<List>(&output))
    return list->elements ? "a list of " + describe(list->elements) : "a list";
  bool isText = std::holds_alternative<Strings>(output) ||
                std::holds_alternative<Decimals>(output) || std::holds_alternative<Text>(output);
  return isText ? "a tensor of strings" : "no value";
}

SmallVector<Tensor *, 2> partsOf(Output &output) {
  if (auto *tensor = std::get_if<Tensor>(&output))
    return {tensor};
  if (auto *complex = std::get_if<Complex>(&output))
    return {&complex->real, &complex->imaginary};
  if (auto *decimals = std::get_if<Decimals>(&output))
    return {&decimals->integers};
  SmallVector<Tensor *, 2> parts;
  if (auto *text = std::get_if<Text>(&output))
    llvm::append_range(parts, llvm::make_pointer_range(text->tensors));
  if (auto *list = std::get_if<List>(&output))
    for (Tensor *part : {&list->length, &list->elements, &list->sizes})
      if (*part)
        parts.push_back(part);
  return parts;
}

bool haveSameKind(Output &one, Output &other) {
  if (one.index() != other.index())
    return false;
  if (const auto *reference = std::get_if<Reference>(&one))
    return reference->variable == std::get<Reference>(other).variable;
  if (const auto *table = std::get_if<TableHandle>(&one))
    return table->name == std::get<TableHandle>(other).name;
  return llvm::equal(partsOf(one), partsOf(other), [](Tensor *left, Tensor *right) {
    return left->dtype() == right->dtype() && left->rank() == right->rank();
  });
}

bool haveSameType(Output &one, Output &other) {
  return haveSameKind(one, other) &&
         llvm::equal(partsOf(one), partsOf(other),
                     [](Tensor *left, Tensor *right) { return left->shape() == right->shape(); });
}

} // namespace ingot
