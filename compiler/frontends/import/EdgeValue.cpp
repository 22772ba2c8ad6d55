#include "compiler/frontends/import/EdgeValue.h"

namespace ingot {

std::string describe(const EdgeValue &value) {
  return std::visit(
      llvm::makeVisitor([](Omitted) -> std::string { return "nothing"; },
                        [](Tensor x) { return describeType(x.dtype(), x.shape()); },
                        [](const Complex &) -> std::string { return "complex numbers"; },
                        [](const Sequence &) -> std::string { return "a sequence"; },
                        [](const Variable *) -> std::string { return "a variable's handle"; },
                        [](const Unavailable &other) { return other.what; }),
      value);
}

llvm::SmallVector<Tensor *, 2> partsOf(EdgeValue &value) {
  if (auto *tensor = std::get_if<Tensor>(&value))
    return {tensor};
  if (auto *complex = std::get_if<Complex>(&value))
    return {&complex->real, &complex->imaginary};
  llvm::SmallVector<Tensor *, 2> parts;
  if (auto *sequence = std::get_if<Sequence>(&value)) {
    llvm::append_range(parts, llvm::make_pointer_range(sequence->elements));
    for (Tensor *part : {&sequence->rows, &sequence->sizes})
      if (*part)
        parts.push_back(part);
  }
  return parts;
}

bool haveSameKind(EdgeValue &one, EdgeValue &other) {
  if (one.index() != other.index())
    return false;
  if (Variable **variable = std::get_if<Variable *>(&one))
    return *variable == std::get<Variable *>(other);
  if (const auto *sequence = std::get_if<Sequence>(&one);
      sequence && sequence->elements.size() != std::get<Sequence>(other).elements.size())
    return false;
  return llvm::equal(partsOf(one), partsOf(other), [](Tensor *left, Tensor *right) {
    return left->dtype() == right->dtype() && left->rank() == right->rank();
  });
}

} // namespace ingot
