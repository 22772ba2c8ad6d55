// A function of nothing but named sizes, which can be interpreted at any of their values.

#ifndef INGOT_TEST_DIALECT_SIZEDFUNCTION_H
#define INGOT_TEST_DIALECT_SIZEDFUNCTION_H

#include "dialect/Interpreter.h"
#include "dialect/Tensor.h"

#include "mlir/IR/Verifier.h"

#include <gtest/gtest.h>

namespace ingot {

class SizedFunction {
public:
  SizedFunction(mlir::MLIRContext &context, Dims names,
                llvm::function_ref<Tensors(Builder &)> build)
      : names(names) {
    context.loadDialect<IngotDialect>();
    Builder builder(mlir::UnknownLoc::get(&context), &context);
    auto types = llvm::map_to_vector(
        names, [&](const Dim &name) { return mlir::Type(tensorType(&context, DType::I8, name)); });
    function = mlir::func::FuncOp::create(builder, "test", builder.getFunctionType(types, {}));
    builder.setInsertionPointToEnd(function->addEntryBlock());
    mlir::ScopedDiagnosticHandler keepsError(
        &context, [&](mlir::Diagnostic &diagnostic) { error = diagnostic.str(); });
    results = valuesOf(build(builder));
    if (builder.failed())
      return;
    mlir::func::ReturnOp::create(builder, results);
    function->setType(builder.getFunctionType(types, mlir::ValueRange(results).getTypes()));
    EXPECT_TRUE(mlir::succeeded(mlir::verify(*function))) << error;
  }

  /// An error of the builder's counts as one of every call.
  llvm::Expected<llvm::SmallVector<Array>> run(const SizeValues &point) const {
    if (!error.empty())
      return llvm::createStringError(error);
    return interpret(*function, llvm::map_to_vector(names, [&](const Dim &name) {
      return Array(DType::I8, name.evaluate(point));
    }));
  }

  llvm::SmallVector<mlir::Value> results;

private:
  Shape names;
  std::string error;
  mlir::OwningOpRef<mlir::func::FuncOp> function;
};

} // namespace ingot

#endif
