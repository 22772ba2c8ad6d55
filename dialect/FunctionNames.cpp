#include "dialect/FunctionNames.h"

#include "llvm/ADT/StringSet.h"

using namespace mlir;

namespace ingot {

constexpr StringLiteral kSuffix = "()";

void keepFunctionsApartFromVariables(ModuleOp module) {
  llvm::StringSet<> variables;
  for (auto variable : module.getOps<VariableOp>())
    variables.insert(variable.getSymName());
  for (auto function : module.getOps<func::FuncOp>())
    while (variables.contains(function.getName()))
      function.setName((function.getName() + kSuffix).str());
}

StringRef publicNameOf(func::FuncOp function) {
  StringRef name = function.getName();
  while (name.ends_with(kSuffix))
    name = name.drop_back(kSuffix.size());
  return name;
}

func::FuncOp findFunction(ModuleOp module, StringRef name) {
  for (auto function : module.getOps<func::FuncOp>())
    if (function.isPublic() && publicNameOf(function) == name)
      return function;
  return nullptr;
}

} // namespace ingot
