// Builds a function from a formula, generates its derivatives and interprets it.

#ifndef INGOT_TEST_SUPPORT_TESTGRAPH_H
#define INGOT_TEST_SUPPORT_TESTGRAPH_H

#include "dialect/Interpreter.h"
#include "dialect/Tensor.h"
#include "passes/Passes.h"

#include "mlir/Pass/PassManager.h"

#include <gtest/gtest.h>

namespace ingot {

class TestGraph {
public:
  /// The function takes arrays of the types of `examples`.
  TestGraph(llvm::ArrayRef<Array> examples,
            llvm::function_ref<Tensors(Builder &, Tensors)> formula) {
    context.loadDialect<IngotDialect>();
    Builder builder(mlir::UnknownLoc::get(&context), &context);
    module = mlir::ModuleOp::create(builder.getLoc());
    builder.setInsertionPointToEnd(module->getBody());
    llvm::SmallVector<mlir::Type> types;
    for (const Array &example : examples)
      types.push_back(tensorType(&context, example.dtype(), toShape(example.shape())));
    function = mlir::func::FuncOp::create(builder, "test", builder.getFunctionType(types, {}));
    builder.setInsertionPointToEnd(function.addEntryBlock());
    auto results = valuesOf(formula(builder, builder.wrap(function.getArguments())));
    mlir::func::ReturnOp::create(builder, results);
    function.setType(builder.getFunctionType(types, mlir::ValueRange(results).getTypes()));

    mlir::PassManager passes(&context);
    passes.addPass(createDifferentiate({kMaxIterations}));
    EXPECT_TRUE(mlir::succeeded(passes.run(*module)));
  }

  llvm::Expected<llvm::SmallVector<Array>> tryRun(llvm::ArrayRef<Array> arguments) const {
    return interpret(function, arguments);
  }

  llvm::SmallVector<Array> run(llvm::ArrayRef<Array> arguments) const {
    return llvm::cantFail(tryRun(arguments));
  }

  int64_t count(llvm::function_ref<int64_t(mlir::Operation *)> weigh) const {
    int64_t total = 0;
    module.get().walk([&](mlir::Operation *op) { total += weigh(op); });
    return total;
  }

  int64_t countOps() const {
    return count([](mlir::Operation *) { return 1; });
  }

  static constexpr int64_t kMaxIterations = 16;

private:
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
};

inline std::vector<double> elementsOf(const Array &array) {
  std::vector<double> elements;
  for (int64_t index : llvm::seq(array.size()))
    elements.push_back(array.doubleAt(index));
  return elements;
}

} // namespace ingot

#endif
