// Writes one function that has been through `generate-kernels` or `generate-gpu-kernels` as a
// kernel in OpenCL C.

#ifndef INGOT_CODEGEN_OPENCL_PRINTER_H
#define INGOT_CODEGEN_OPENCL_PRINTER_H

#include "codegen/opencl/Expressions.h"
#include "dialect/Dim.h"
#include "runtime/formula.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ingot::opencl {

/// A kernel takes each operand as a buffer and a `ulong` count of elements to skip in it. That lets
/// many tensors share a buffer, at any alignment.
struct KernelOperands {
  size_t inputs = 0, outputs = 0;
  /// The function has it after the inputs. The kernel takes the entries that it needs by value.
  bool hasSizeTable = false;
  /// The kernel takes one more operand, the failure word, and does nothing once that is set.
  bool isGuarded = false;
};

/// What is known of one launch.
struct StageSource {
  std::string name;
  Dim items = 1;
  Formula itemsFormula = 0;
  /// Zero leaves it to the device.
  int64_t groupSize = 0;
  int64_t localBytes = 0, workspaceBytes = 0;
  /// The entries of the size table that it takes.
  std::vector<uint64_t> sizes;
  /// For each output.
  std::vector<bool> readsOutput;
  bool usesDoubles = false;
  Dim operations, chain = 1;
};

mlir::FailureOr<StageSource> printStage(mlir::func::FuncOp function, const std::string &name,
                                        const KernelOperands &operands, Helpers &helpers,
                                        llvm::raw_ostream &os);

} // namespace ingot::opencl

#endif
