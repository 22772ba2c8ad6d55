// Runs single passes on MLIR text.

#include "codegen/Passes.h"
#include "kernels/Passes.h"
#include "passes/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<ingot::IngotDialect, mlir::func::FuncDialect, mlir::scf::SCFDialect>();
  ingot::registerKernelDialects(registry);
  ingot::registerGraphPasses();
  ingot::registerKernelPasses();
  ingot::registerCodegenPasses();
  mlir::registerTransformsPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "ingot's pass driver\n", registry));
}
