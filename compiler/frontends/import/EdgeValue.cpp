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

} // namespace ingot
