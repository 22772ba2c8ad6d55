// Runs single passes on MLIR text.

#include "kernels/Passes.h"
#include "passes/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/Passes.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  registry.insert<ingot::IngotDialect, mlir::func::FuncDialect, mlir::scf::SCFDialect>();
  ingot::registerGraphPasses();
  ingot::registerKernelPasses();
  mlir::registerTransformsPasses();
  return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "ingot's pass driver\n", registry));
}
