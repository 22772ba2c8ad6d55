include "mlir/Pass/PassBase.td"

def GenerateKernels : Pass<"generate-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn each kernel's ops into vector loops on buffers, for a CPU";
  let description = [{
    A kernel comes to take its inputs and outputs as flat buffers, and then a range of tasks. Its
    anchor picks the schedule, and every other op is computed where an element of it is wanted.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect",
                           "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

def GenerateGpuKernels : Pass<"generate-gpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn each kernel's ops into the scalar code of one work-item, for a GPU";
  let description = [{
    A kernel comes to take its inputs and outputs as flat buffers. Neighbouring work-items touch
    neighbouring elements. Those of a product or a reduction share local memory. The kernel keeps no
    body: it lists its variants, each a series of functions that are launched in turn.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}
