// The parts of `top_k` that any target can run. They work on the indices in the result's own row,
// and need no other memory.

#ifndef INGOT_KERNELS_TOPK_H
#define INGOT_KERNELS_TOPK_H

#include "kernels/Emitter.h"

namespace ingot {

/// Whether `a` comes before `b` in the order of `top_k`, where `winsTies` says so of equals.
Element outranks(Element a, Element b, Element winsTies);

/// One row of a `top_k`. Its slots hold entries, which are positions in the input. Both are `i32`.
/// As a heap it has the worst entry on top.
class Ranking {
public:
  Ranking(Code &code, Emitter &emitter, TopKOp op, const Index &row)
      : size(shapeOf(op.getInput()).back()), count(op.getCount()), code(code), emitter(emitter),
        input(op.getInput()), row(row) {}

  Element integer(const Index &index) { return convert(code.integers(index), DType::I32); }
  Element read(Element slot) { return code.load(emitter.output(0), place(slot)); }
  void write(Element slot, Element entry) { code.store(emitter.output(0), place(slot), entry); }
  Element keysAt(const Index &positions) { return emitter.at(input, row * size + positions); }
  Element keyOf(Element entry) { return keysAt(trusted(entry, size)); }

  /// Gives each slot its own number.
  void fill();
  void makeHeap();
  /// Lets each position from `begin` to `end` replace the top of the heap if it is better.
  void admit(const Index &begin, const Index &end);
  void sortHeap();

  const Dim size, count;

private:
  /// The algorithms keep entries and slots in range, so they need no clamping.
  Index trusted(Element integer, const Dim &limit);
  Index place(Element slot) { return row * count + trusted(slot, count); }
  /// Any entry for a slot past the last.
  Element peek(Element slot) { return read(apply(Binary::Min, slot, integer(count - 1))); }
  Element isBetter(Element first, Element second) {
    return outranks(keyOf(first), keyOf(second), first < second);
  }
  Element worseChild(Element slot, Element used);
  void sink(Element entry, Element slot, Element used);

  Code &code;
  Emitter &emitter;
  mlir::Value input;
  Index row;
};

/// Writes one row of a `top_k`'s result with a heap, in O(n log k) scalar steps.
void selectLargest(Code &code, Emitter &emitter, TopKOp op, const Index &row);

} // namespace ingot

#endif
