// What the CPU schedules share: vector lengths, tasks, and loops over runs of elements.

#ifndef INGOT_KERNELS_CPU_KERNEL_H
#define INGOT_KERNELS_CPU_KERNEL_H

#include "dialect/Target.h"
#include "kernels/Attention.h"
#include "kernels/cpu/BandChain.h"
#include "kernels/cpu/WinogradChain.h"

namespace ingot::cpu {

/// The instructions of the shortest polynomial. A chain this long keeps a core's units busy by
/// itself, takes many registers, and is worth neither copying nor computing on a lane or two.
constexpr int64_t kLongChain = 12;

class Kernel {
public:
  /// `body` takes the buffers of `graph`, and then the first task to run and the one after the
  /// last.
  Kernel(const Target &target, mlir::Block &graph, mlir::Block &body);

  /// Says how long the kernel will take at its largest sizes, and into how many pieces its parallel
  /// loops can be cut. It takes `fixedCycles` more at any size.
  void expect(double cycles, const Dim &pieces, double fixedCycles = 0);
  /// A loop of which each task runs its share.
  void parallel(const Dim &count, llvm::function_ref<void(const Index &)> body);
  /// Where the share of the tasks that run now starts, in such a loop.
  Index startOfShare(const Dim &count) { return taskCount == 1 ? 0 : shareOf(firstTask, count); }
  /// The first of those tasks. No other thread has the same.
  Index task() { return taskCount == 1 ? 0 : code.index(firstTask, {0, taskCount - 1}); }

  /// Some of the lines of an image, counted through all its batch.
  struct Band {
    Dim allLines;
    Index first, end;
  };
  /// Has a schedule compute only `lines`: `expect` does nothing, and `parallel` is a plain loop
  /// over their part of its count, which must go through the lines in order.
  void onLines(const Band &lines, llvm::function_ref<void()> schedule);
  /// 1 outside `onLines`.
  Dim allLines() const { return band ? band->allLines : 1; }

  using VectorBody = llvm::function_ref<void(const Index &)>;
  /// Visits the row-major positions of `size` elements of `values` a vector at a time, in parallel.
  /// No vector crosses a multiple of `run`, which divides `size`.
  void forEachVector(mlir::ValueRange values, const Dim &size, const Dim &run, VectorBody body);
  /// Visits the positions from `first` on in nested `loops`, innermost first, `step` at a time.
  void forEachVectorIn(const Index &first, Dims loops, int64_t step, VectorBody body);
  /// The best length for the vectors that compute `values`: `lanes` or a multiple of it.
  int64_t lanesFor(mlir::ValueRange values) const;
  int64_t lanesForLongChain() const;
  /// The cycles that it takes to compute and store `size` elements of `values`, at the most.
  double cyclesFor(mlir::ValueRange values, const Dim &size) const;
  /// The emitter's `alignedMemory`, unless all of it is likely to be in the cache.
  llvm::SmallVector<Memory> farMemory(const Dim &size) const;
  /// Asks for `count` elements of each from `start` on, which may be out of bounds.
  void prefetch(llvm::ArrayRef<Memory> all, const Index &start, int64_t count);
  /// The positions of `count` elements from `start`, as vectors.
  static llvm::SmallVector<Index> vectors(const Index &start, int64_t count, int64_t lanes);
  llvm::SmallVector<Index> vectors(const Index &start, int64_t count) const {
    return vectors(start, count, lanes);
  }

  /// Ends the function, and says in its attributes how it is launched.
  void finish(mlir::func::FuncOp function);

  const Target &target;
  Code code;
  Emitter emitter;
  StrideAnalysis strides;
  /// The elements in a vector.
  const int64_t lanes;

private:
  Index shareOf(mlir::Value task, const Dim &count);
  /// For runs of `length` elements that the tasks can only share if they are cut.
  void forEachVectorInBlocks(const Dim &runs, const Dim &length, int64_t step, VectorBody body);

  mlir::Value firstTask, endTask;
  int64_t taskCount = 1;
  std::optional<Band> band;
  /// A size that the kernel's time is about proportional to.
  Dim work;
  Condition isWorthSharing = true;
};

// The schedules, by the kernel's anchor. An anchor that has none is a build error.

void scheduleMap(Kernel &kernel);
void scheduleProduct(Kernel &kernel, mlir::Operation *op);
void scheduleWindow(Kernel &kernel, mlir::Operation *op);

inline void schedule(Kernel &kernel, MatMulOp op) { scheduleProduct(kernel, op); }
inline void schedule(Kernel &kernel, PackedMatMulOp op) { scheduleProduct(kernel, op); }
/// Only those with narrow groups are left.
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
void schedule(Kernel &kernel, WinogradChain chain);
void schedule(Kernel &kernel, const BandChain &chain);

} // namespace ingot::cpu

#endif
