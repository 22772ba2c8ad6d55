#include "compiler/Reference.h"

#include "compiler/Diagnostics.h"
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
      : Instance(Interface::of(*graph)), context(std::move(context)), module(std::move(graph)) {
    for (auto variable : module->getOps<VariableOp>()) {
      RankedTensorType type = cast<RankedTensorType>(variable.getType());
      if (variable.getSymName() == kSeedVariable)
        values[kSeedVariable] = Array::fromInts(dtypeOf(type), type.getShape(), {options.seed});
      else if (ElementsAttr value = variable.getValueAttr())
        values[variable.getSymName()] = toArray(value);
    }
  }

  Expected<Arrays> call(const FunctionInfo &function, ArrayRef<Array> inputs,
                        int64_t times) override {
    auto callee = module->lookupSymbol<func::FuncOp>(function.name);
    Expected<Arrays> outputs = callOnce(callee, inputs);
    while (outputs && --times > 0)
      outputs = callOnce(callee, inputs);
    return outputs;
  }

  Expected<Array> read(const TensorInfo &variable) override { return valueOf(variable.name); }

  Error write(const TensorInfo &variable, const Array &value) override {
    values[variable.name] = value;
    return Error::success();
  }

private:
  Expected<Array> valueOf(StringRef variable) const {
    auto found = values.find(variable);
    if (found == values.end())
      return makeError(unsetVariableMessage(variable));
    return found->second;
  }

  Expected<Arrays> callOnce(func::FuncOp function, ArrayRef<Array> inputs) {
    Arrays arguments(inputs);
    for (unsigned index = inputs.size(); index < function.getNumArguments(); ++index) {
      Expected<Array> value =
          valueOf(function.getArgAttrOfType<FlatSymbolRefAttr>(index, kVariableAttr).getValue());
      if (!value)
        return value.takeError();
      arguments.push_back(*value);
    }
    auto results = interpret(function, arguments);
    if (!results)
      return results.takeError();
    Arrays outputs;
    for (auto [index, result] : llvm::enumerate(*results)) {
      if (auto variable = function.getResultAttrOfType<FlatSymbolRefAttr>(index, kVariableAttr))
        values[variable.getValue()] = result;
      else
        outputs.push_back(result);
    }
    return outputs;
  }

  std::unique_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  /// The variables that are set.
  llvm::StringMap<Array> values;
};

} // namespace

std::unique_ptr<Instance> createReference(std::unique_ptr<MLIRContext> context,
                                          OwningOpRef<ModuleOp> module, const RunOptions &options) {
  return std::make_unique<Reference>(std::move(context), std::move(module), options);
}

} // namespace ingot
