// One variant of a kernel for GPUs, as a schedule builds it.
//
// Work-groups cannot wait for each other, so a kernel is a series of *stages*, each a launch of its
// own: a long sum has one that adds up parts, and one that adds those and runs the epilogue.

#ifndef INGOT_KERNELS_OPENCL_KERNEL_H
#define INGOT_KERNELS_OPENCL_KERNEL_H

#include "kernels/Attention.h"
#include "kernels/opencl/Costs.h"
#include "kernels/opencl/Stage.h"

namespace ingot::opencl {

/// What the report of launches says of a stage.
struct Work {
  Dim operations;
  /// The most terms that one work-item takes one after another.
  Dim chain = 1;
};

class Kernel {
public:
  /// `declaration` takes the buffers of `graph`, and then the workspace.
  Kernel(mlir::func::FuncOp declaration, mlir::Block &graph, int64_t groupSize, size_t candidate);

  llvm::SmallVector<mlir::Operation *> anchors() const;
  mlir::ValueRange results() const { return graph.getTerminator()->getOperands(); }

  /// Only the last stages may write results, as those may replace inputs.
  void addStage(const Work &work, llvm::function_ref<void(Stage &)> build);
  /// The stages that `add` adds are launched only in calls whose sizes meet `condition`.
  void when(const Condition &condition, llvm::function_ref<void()> add);
  Temporary reserve(DType dtype, const Dim &size);
  /// Offers ways to schedule the kernel, for a device to time, and says which of them this variant
  /// is. The first is the default.
  size_t choose(llvm::ArrayRef<std::string> labels);

  /// The work-items of a group. Only a candidate may have more. With 1, they cannot cooperate.
  const int64_t groupSize;
  /// Those of the whole kernel.
  const Dim operations;

  llvm::SmallVector<mlir::func::FuncOp> stages;
  std::string label;
  size_t candidateCount = 1;

private:
  mlir::func::FuncOp declaration;
  mlir::Block &graph;
  size_t candidate;
  Dim isLaunched = 1;
  int64_t workspaceBytes = 0;
};

// The schedules, by the kernel's anchor. An anchor that has none is a build error.

void scheduleMap(Kernel &kernel);
void scheduleProduct(Kernel &kernel, mlir::Operation *op);
void scheduleWindow(Kernel &kernel, mlir::Operation *op);

inline void schedule(Kernel &kernel, MatMulOp op) { scheduleProduct(kernel, op); }
inline void schedule(Kernel &kernel, PackedMatMulOp op) { scheduleProduct(kernel, op); }
/// Only depthwise ones are left.
inline void schedule(Kernel &kernel, ConvOp op) { scheduleWindow(kernel, op); }
inline void schedule(Kernel &kernel, PoolOp op) { scheduleWindow(kernel, op); }
/// With all the other reductions in the kernel.
void schedule(Kernel &kernel, ReduceOp);
void schedule(Kernel &kernel, const FusedAttention &attention);
void schedule(Kernel &kernel, ConcatOp op);
void schedule(Kernel &kernel, UpdateSliceOp op);
void schedule(Kernel &kernel, ScatterOp op);
void schedule(Kernel &kernel, ScanOp op);
void schedule(Kernel &kernel, TopKOp op);
void schedule(Kernel &kernel, OverlapAddOp op);
void schedule(Kernel &kernel, WinogradInputOp op);
void schedule(Kernel &kernel, WinogradOutputOp op);

} // namespace ingot::opencl

#endif
