#include "compiler/run/Reference.h"

#include "compiler/files/Diagnostics.h"
#include "dialect/FunctionNames.h"
#include "dialect/Interpreter.h"

using namespace mlir;
using llvm::Error;
using llvm::Expected;

namespace ingot {
namespace {

class Reference : public Instance {
public:
  Reference(std::unique_ptr<MLIRContext> context, OwningOpRef<ModuleOp> graph,
            const RunOptions &options)
      : Instance(Interface::of(*graph)), context(std::move(context)), module(std::move(graph)),
        values(initialValuesOf(*module, options.seed)) {}

  Expected<Arrays> call(const FunctionInfo &function, ArrayRef<Array> inputs,
                        int64_t times) override {
    if (Error error = function.sizesOf(inputs).takeError())
      return error;
    func::FuncOp callee = findFunction(*module, function.name);
    Expected<Arrays> outputs = interpretCall(callee, inputs, values);
    while (outputs && --times > 0)
      outputs = interpretCall(callee, inputs, values);
    return outputs;
  }

  Expected<Array> read(const TensorInfo &variable) override {
    if (!values.contains(variable.name))
      return makeError(unsetVariableMessage(variable.name));
    return values.at(variable.name);
  }

  Error write(const TensorInfo &variable, const Array &value) override {
    values[variable.name] = value;
    return Error::success();
  }

private:
  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  VariableValues values;
};

} // namespace

std::unique_ptr<Instance> createReference(std::unique_ptr<MLIRContext> context,
                                          OwningOpRef<ModuleOp> module, const RunOptions &options) {
  return std::make_unique<Reference>(std::move(context), std::move(module), options);
}

} // namespace ingot
