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
  void forEachItem(int64_t count, llvm::function_ref<void(const Index &)> body);
  /// Starts `count` work-groups, and gives the number of the group and of the item in it.
  std::pair<Index, Index> startGroups(int64_t count);

  /// Runs `body` where `index`, which is never negative, is less than `size`.
  void ifBelow(const Index &index, int64_t size, llvm::function_ref<void(const Index &)> body);
  /// Memory that the items of a group share.
  Memory local(DType dtype, int64_t size);
  /// Waits for the rest of the group. Every item must get here.
  void barrier();

  /// Ends the function, and says in its attributes how it is launched.
  void finish(mlir::func::FuncOp function);

  Code code;
  Emitter emitter;

private:
  int64_t items = 0;
  bool hasGroups = false;
};

// The schedules, by the kernel's anchor.

void emitMap(Kernel &kernel);
void emitConcat(Kernel &kernel, ConcatOp op);
void emitUpdateSlice(Kernel &kernel, UpdateSliceOp op);
/// A depthwise `conv` or a `pool`.
void emitWindow(Kernel &kernel, mlir::Operation *op);
void emitOverlapAdd(Kernel &kernel, OverlapAddOp op);
void emitWinogradInput(Kernel &kernel, WinogradInputOp op);
void emitWinogradOutput(Kernel &kernel, WinogradOutputOp op);
void emitScatter(Kernel &kernel, ScatterOp op);
void emitScan(Kernel &kernel, ScanOp op);
void emitTopK(Kernel &kernel, TopKOp op);
void emitReductions(Kernel &kernel);
/// A `matmul` or a `packed_matmul`.
void emitProduct(Kernel &kernel, mlir::Operation *op);

} // namespace ingot::opencl

#endif
