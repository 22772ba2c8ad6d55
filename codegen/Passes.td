include "mlir/Pass/PassBase.td"

def LowerKernels : Pass<"lower-kernels", "::mlir::ModuleOp"> {
  let summary = "Convert the kernels to the LLVM dialect, in a module of their own";
  let description = [{
    Buffers become bare pointers. A math op becomes an intrinsic, or a call to libm where LLVM has
    no exact one. The functions that launch the kernels stay as they are.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect",
                           "::mlir::cf::ControlFlowDialect", "::mlir::vector::VectorDialect"];
}
