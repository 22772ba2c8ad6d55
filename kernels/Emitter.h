// Computes elements of the values in a fused kernel, wherever a schedule wants them.

#ifndef INGOT_KERNELS_EMITTER_H
#define INGOT_KERNELS_EMITTER_H

#include "kernels/Code.h"

namespace ingot {

class Emitter {
public:
  /// `graph` is the kernel on tensors; `buffers` hold its arguments and then its results.
  Emitter(Code &code, mlir::Block &graph, mlir::ValueRange buffers);

  /// What is still to be stored, or within a stage only its own result.
  mlir::ValueRange results() const { return wanted; }
  /// The ops that the schedule must compute itself, in order. Reductions may come several at once,
  /// and so do the parts of a chain.
  llvm::SmallVector<mlir::Operation *> anchors() const;
  const Memory &output(size_t result) const { return outputs[result].first; }
  /// The memory of an argument, or of a reshape of one.
  std::optional<Memory> memoryOf(mlir::Value value) const;
  /// What storing the results of `size` elements writes and reads at those same positions.
  llvm::SmallVector<Memory> alignedMemory(const Dim &size) const;

  /// The elements of `value` at row-major positions. Where `mask` is given and false, the position
  /// may be out of bounds and the element is unspecified.
  Element at(mlir::Value value, const Index &index, Element mask = {});

  /// Supplies an anchor's result, for whatever position is asked next. Fusion ensures that it is
  /// only ever wanted where the schedule has just computed it.
  void provide(mlir::Operation *anchor, Element element) {
    provided[anchor->getResult(0)] = element;
  }
  /// Has `value` read from `memory`, which holds its elements from position `first` on.
  void keepIn(mlir::Value value, const Memory &memory, const Index &first) {
    kept[value] = {memory, first};
  }
  /// For a value that is among the kernel's results only to lend it memory. While `body` runs it is
  /// the one result, and it is stored, and later loaded, `shift` elements before its position.
  void stage(mlir::Value value, const Index &shift, llvm::function_ref<void()> body);

  /// Computes and stores those results that have `size` elements.
  void storeResults(const Index &index, const Dim &size);
  /// The same for a kernel whose results are all as large as its anchor's.
  void finish(mlir::Operation *anchor, const Index &index, Element element);

private:
  Element compute(mlir::Operation *op, const Index &index, Element mask);
  Element pointwise(mlir::Operation *op, const Index &index, Element mask);
  Element pad(PadOp op, const Index &index, Element mask);
  Element slice(DynamicSliceOp op, const Index &index, Element mask);
  Element nibbles(NibblesOp op, const Index &index, Element mask);
  Element gather(GatherOp op, const Index &index, Element mask);

  Code &code;
  mlir::Block &graph;
  llvm::SmallVector<mlir::Value> wanted;
  /// For each of those, its memory and the position that it starts at.
  llvm::SmallVector<std::pair<Memory, Index>> outputs;
  llvm::DenseMap<mlir::Value, std::pair<Memory, Index>> kept;
  llvm::DenseMap<mlir::Value, Element> provided;
};

/// Where a block of `shape` at the run-time `starts`, clamped, begins in `input`.
Index blockOffset(Code &code, Emitter &emitter, mlir::Value input, Dims shape,
                  mlir::ValueRange starts);

/// Whether such a block fits at the call's sizes; nothing if it always does.
Element blockFits(Code &code, mlir::Value input, Dims shape);

/// Roughly the instructions that the pointwise ops behind `values` take for one vector.
int64_t instructionsFor(mlir::ValueRange values);

/// The arguments of a kernel on tensors, and the results of its ops.
llvm::SmallVector<mlir::Value> valuesIn(mlir::Block &graph);

/// A tensor seen as `[outer, size, inner]` around one of its axes.
struct AroundAxis {
  Dim outer, size, inner;

  AroundAxis(mlir::Value value, int64_t axis)
      : outer(product(shapeOf(value).take_front(axis))), size(shapeOf(value)[axis]),
        inner(product(shapeOf(value).drop_front(axis + 1))) {}
};

} // namespace ingot

#endif
