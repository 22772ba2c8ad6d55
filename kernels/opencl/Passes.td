// The passes that only the OpenCL target runs, in the order of the pipeline.

def SplitConcats : Pass<"split-concats", "::mlir::ModuleOp"> {
  let summary = "Join many tensors in several steps";
  let description = "OpenCL promises a kernel only 1024 bytes of arguments.";
}

def SplitReductions : Pass<"split-reductions", "::mlir::ModuleOp"> {
  let summary = "Reduce many elements to few in two steps";
  let description = [{
    Work-groups cannot wait for each other, so one result is the work of one group at most. The first
    step makes enough partial results to keep a device busy.
  }];
}

def GenerateGpuKernels : Pass<"generate-gpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn each kernel's ops into the scalar code of one work-item, for a GPU";
  let description = [{
    A kernel comes to take its inputs and outputs as flat buffers. Neighbouring work-items touch
    neighbouring elements. Those of a product or a reduction share local memory.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect",
                           "::mlir::math::MathDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect"];
}
