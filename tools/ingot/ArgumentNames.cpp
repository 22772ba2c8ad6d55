#include "tools/ingot/ArgumentNames.h"

#include "codegen/Identifiers.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/frontends/Wording.h"

namespace ingot {

llvm::Error renameArguments(Interface &interface, llvm::ArrayRef<std::string> flags) {
  std::vector<TensorInfo *> arguments;
  std::vector<std::string> names;
  for (FunctionInfo &function : interface.functions) {
    for (TensorInfo &argument : llvm::concat<TensorInfo>(function.inputs, function.outputs)) {
      arguments.push_back(&argument);
      names.push_back(argument.name);
    }
  }
  for (llvm::StringRef flag : flags) {
    auto [tensor, name] = flag.rsplit('=');
    if (!isIdentifier(name))
      return usageError("--c-name " + flag + ": write TENSOR=NAME, with a name that C can take");
    if (!llvm::is_contained(names, tensor))
      return usageError("--c-name " + flag + ": the arguments are " + quoteAll(names));
    for (size_t index : llvm::seq(names.size())) {
      bool isShape = arguments[index]->isShape;
      if (names[isShape ? index - 1 : index] == tensor)
        arguments[index]->name = name.str() + (isShape ? "_shape" : "");
    }
  }
  return llvm::Error::success();
}

} // namespace ingot
