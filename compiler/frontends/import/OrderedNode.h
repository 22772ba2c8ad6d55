// A node of an `OrderedModel`, as an entry in an op table sees it.

#ifndef INGOT_COMPILER_FRONTENDS_IMPORT_ORDEREDNODE_H
#define INGOT_COMPILER_FRONTENDS_IMPORT_ORDEREDNODE_H

#include "compiler/frontends/import/EdgeValue.h"
#include "compiler/frontends/import/FunctionBuilder.h"
#include "compiler/frontends/import/NodeInputs.h"

namespace ingot {

/// What all nodes of one function share while it is imported.
struct FunctionContext {
  FunctionContext(mlir::ModuleOp module, llvm::StringRef name, VariableTable &variables,
                  const ResolvedSelection &selected)
      : function(module, name, variables), selected(selected) {}

  FunctionBuilder function;
  SizeFinder finder;
  const ResolvedSelection &selected;
  /// How many attempts at loops have been thrown away.
  int64_t discardedLoops = 0;
};

/// A constant from a file, or the error of reading it.
inline Tensor importConstant(Builder &builder, llvm::Expected<Array> value) {
  return value ? builder.constant(*value)
               : builder.fail("cannot be read: " + llvm::toString(value.takeError()));
}

class OrderedNode : public NodeInputs {
public:
  /// An input that the file leaves out is `Omitted`.
  OrderedNode(FunctionContext &context, EdgeValues values)
      : NodeInputs(context.function.builder, context.finder), context(context),
        values(std::move(values)) {}

  FunctionContext &context;

  int64_t numInputs() final { return std::ssize(values); }
  /// Whether an optional input is there.
  bool hasInput(int64_t index) const {
    return index < std::ssize(values) && !std::holds_alternative<Omitted>(values[index]);
  }
  /// No tensor if the input is not there.
  Tensor optionalInput(int64_t index) { return hasInput(index) ? input(index) : Tensor(); }
  /// An input of any kind.
  EdgeValue value(int64_t index) const { return hasInput(index) ? values[index] : Omitted(); }
  Sequence sequence(int64_t index) {
    if (const auto *found = hasInput(index) ? std::get_if<Sequence>(&values[index]) : nullptr)
      return *found;
    fail("needs a sequence as input " + llvm::Twine(index) + ", not " + describe(value(index)));
    return {};
  }

protected:
  Tensor tensorAt(int64_t index) override {
    if (const auto *tensor = std::get_if<Tensor>(&values[index]))
      return *tensor;
    return fail("needs real numbers as input " + llvm::Twine(index) + ", not " +
                describe(values[index]));
  }

private:
  EdgeValues values;
};

} // namespace ingot

#endif
