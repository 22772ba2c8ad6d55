// A heap in the result's own row holds the best indices so far, with the worst of them on top. It
// is then sorted in place, so a row takes O(n log k) steps and no other memory.

#include "kernels/TopK.h"

namespace ingot {

Element outranks(Element a, Element b, Element winsTies) {
  Element ordered = select(compare(Comparison::Eq, a, b), winsTies, a > b);
  if (!isFloat(a.dtype()))
    return ordered;
  Element aIsNan = isNan(a), bIsNan = isNan(b);
  return select(bIsNan, aIsNan & winsTies, aIsNan | ordered);
}

namespace {
class Heap {
public:
  Heap(Code &code, Emitter &emitter, TopKOp op, const Index &row)
      : code(code), emitter(emitter), input(op.getInput()), size(shapeOf(input).back()),
        count(op.getCount()), row(row) {}

  void select() {
    code.loop(0, count, [&](const Index &slot) { write(integer(slot), integer(slot)); });
    code.loop(0, count / 2, [&](const Index &step) {
      Element slot = integer(Index(count / 2 - 1) - step);
      sink(read(slot), slot, integer(count));
    });
    code.loop(count, size, [&](const Index &position) {
      Element candidate = integer(position);
      code.branch(outranks(candidate, read(integer(0))),
                  [&] { sink(candidate, integer(0), integer(count)); });
    });
    code.loop(1, count, [&](const Index &step) {
      Element last = integer(Index(count) - step), displaced = read(last);
      write(last, read(integer(0)));
      sink(displaced, integer(0), last);
    });
  }

private:
  Element integer(const Index &index) { return convert(code.integers(index), DType::I32); }
  Index place(Element slot) { return row * count + code.clampedIndex(slot, count); }
  Element read(Element slot) { return code.load(emitter.output(0), place(slot)); }
  void write(Element slot, Element entry) { code.store(emitter.output(0), place(slot), entry); }

  Element outranks(Element first, Element second) {
    Element a = emitter.at(input, row * size + code.clampedIndex(first, size));
    Element b = emitter.at(input, row * size + code.clampedIndex(second, size));
    return ingot::outranks(a, b, first < second);
  }

  /// The lower-ranked child of `slot` among the first `used`; `used` or more if it has none.
  Element worseChild(Element slot, Element used) {
    Element left = slot * 2 + 1, right = left + 1, takeLeft = outranks(read(right), read(left));
    return ingot::select((right < used) & apply(Unary::Not, takeLeft), right, left);
  }

  /// Puts `entry` into the hole at `slot`, moving the hole down past worse entries.
  void sink(Element entry, Element slot, Element used) {
    auto isAbove = [&](Elements now) { return (now[1] < used) & outranks(entry, read(now[1])); };
    Elements end = code.loopWhile({slot, worseChild(slot, used)}, isAbove, [&](Elements now) {
      write(now[0], read(now[1]));
      return Elements{now[1], worseChild(now[1], used)};
    });
    write(end[0], entry);
  }

  Code &code;
  Emitter &emitter;
  mlir::Value input;
  Dim size, count;
  Index row;
};
} // namespace

void selectLargest(Code &code, Emitter &emitter, TopKOp op, const Index &row) {
  code.branch(code.holds(op.getCount() > 0), [&] { Heap(code, emitter, op, row).select(); });
}

} // namespace ingot
