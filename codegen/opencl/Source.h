// The OpenCL C 1.2 program of one family of schedules.

#ifndef INGOT_CODEGEN_OPENCL_SOURCE_H
#define INGOT_CODEGEN_OPENCL_SOURCE_H

#include "codegen/opencl/Expressions.h"
#include "dialect/Dim.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace ingot::opencl {

/// A kernel takes each operand as a buffer and a `ulong` count of elements to skip in it. That lets
/// many tensors share a buffer, at any alignment.
class Source {
public:
  struct Kernel {
    std::string name;
    Dim items = 1;
    /// Zero leaves it to the device.
    int64_t groupSize = 0;
  };

  /// Adds a function that has been through `generate-kernels` or `generate-gpu-kernels`, and that
  /// reads its first `inputs` buffers. A guarded one takes one more operand, the failure word, and
  /// does nothing once that is set.
  mlir::LogicalResult add(mlir::func::FuncOp function, const std::string &name, size_t inputs,
                          bool isGuarded);
  /// Adds a kernel that takes a condition, the failure word, and a number to set it to.
  void addCheck();
  /// Adds a guarded kernel that takes a source, a target, the failure word, and the count of bytes.
  void addGuardedCopy(const Dim &bytes);

  std::string text() const;

  /// In the order that they were added.
  std::vector<Kernel> kernels;
  /// The most that a kernel needs.
  int64_t localBytes = 0;
  bool usesDoubles = false;

private:
  Helpers helpers;
  std::string definitions;
};

} // namespace ingot::opencl

#endif
