#include "codegen/Formulas.h"

#include "llvm/Support/ErrorHandling.h"

namespace ingot {

Formula Formulas::add(OperationKind kind, int64_t lhs, int64_t rhs) {
  auto [entry, isNew] = known.try_emplace({kind, lhs, rhs}, all.size());
  if (isNew)
    all.push_back({kind, lhs, rhs});
  return entry->second;
}

Formula Formulas::add(const Dim &size, Dims names) {
  Dim::Operation last = size.lastOperation();
  auto binary = [&](OperationKind kind) {
    auto lhs = static_cast<int64_t>(add(last.lhs, names));
    return add(kind, lhs, static_cast<int64_t>(add(last.rhs, names)));
  };
  switch (last.kind) {
  case Dim::Operation::Number:
    return add(OperationNumber, size.value());
  case Dim::Operation::Name:
    return add(OperationSize, static_cast<int64_t>(indexOfSize(size, names)));
  case Dim::Operation::Add:
    return binary(OperationAdd);
  case Dim::Operation::Multiply:
    return binary(OperationMultiply);
  case Dim::Operation::Divide:
    return binary(OperationDivide);
  case Dim::Operation::Maximum:
    return binary(OperationMaximum);
  }
  llvm_unreachable("unknown operation");
}

int64_t Formulas::depth() const {
  std::vector<int64_t> depths;
  for (auto [kind, lhs, rhs] : all)
    depths.push_back(kind == OperationNumber || kind == OperationSize
                         ? 1
                         : 1 + std::max(depths[lhs], depths[rhs]));
  return *llvm::max_element(depths);
}

size_t indexOfSize(const Dim &name, Dims names) {
  const Dim *found =
      llvm::find_if(names, [&](const Dim &each) { return each.name() == name.name(); });
  if (found == names.end())
    llvm::reportFatalInternalError("nothing gives the size '" + name.name() + "' a value");
  return found - names.begin();
}

} // namespace ingot
