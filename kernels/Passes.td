include "passes/CpuOptions.td"

def GenerateKernels : Pass<"generate-kernels", "::mlir::ModuleOp"> {
  let summary = "Turn each kernel's ops into vector loops on buffers, for a CPU";
  let description = [{
    A kernel comes to take its inputs and outputs as flat buffers, and then a range of tasks. Its
    anchor picks the schedule, and every other op is computed where an element of it is wanted.
  }];
  let options = cpuOptions # [
    Option<"maxLanes", "max-lanes", "int64_t", "64", "The longest vector that the code may use">];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
                           "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
                           "::mlir::vector::VectorDialect"];
}

include "kernels/opencl/Passes.td"
