// What the GPU schedules share: work-items, work-groups and local memory.

#ifndef INGOT_KERNELS_OPENCL_KERNEL_H
#define INGOT_KERNELS_OPENCL_KERNEL_H

#include "kernels/Emitter.h"

namespace ingot::opencl {

/// One wavefront of AMD's, two warps of NVIDIA's, and within the limits of the GPUs in phones.
constexpr int64_t kGroupSize = 64;
/// With fewer work-items than this, a mid-range GPU has idle cores or cannot hide its latencies.
constexpr int64_t kBusyItems = 8192;

class Kernel {
public:
  /// `body` takes the buffers of `graph`.
  Kernel(mlir::Block &graph, mlir::Block &body);

  // A schedule calls one of these two, once.

  /// Runs `body` on `count` work-items that know nothing of each other.
  void forEachItem(const Dim &count, llvm::function_ref<void(const Index &)> body);
  /// Starts `count` work-groups, and gives the number of the group and of the item in it.
  std::pair<Index, Index> startGroups(const Dim &count);

  /// Runs `body` where `index`, which is never negative, is less than `size`.
  void ifBelow(const Index &index, const Dim &size, llvm::function_ref<void(const Index &)> body);
  /// Memory that the items of a group share.
  Memory local(DType dtype, int64_t size);
  /// Waits for the rest of the group. Every item must get here.
  void barrier();

  /// Ends the function, and says in its attributes how it is launched.
  void finish(mlir::func::FuncOp function);

  Code code;
  Emitter emitter;

private:
  Dim items;
  bool hasGroups = false;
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
