#include "kernels/TopK.h"

namespace ingot {

Element outranks(Element a, Element b, Element winsTies) {
  Element ordered = select(compare(Comparison::Eq, a, b), winsTies, a > b);
  if (!isFloat(a.dtype()))
    return ordered;
  Element aIsNan = isNan(a), bIsNan = isNan(b);
  return select(bIsNan, aIsNan & winsTies, aIsNan | ordered);
}

Index Ranking::trusted(Element integer, const Dim &limit) {
  return code.index(mlir::arith::IndexCastOp::create(code, code.getIndexType(), integer.value()),
                    {0, limit - 1});
}

/// The lower-ranked child of `slot` among the first `used`; `used` or more if it has none.
Element Ranking::worseChild(Element slot, Element used) {
  Element left = apply(Binary::Min, slot, used >> 1) * 2 + 1, right = left + 1,
          takeLeft = isBetter(peek(right), peek(left));
  return select((right < used) & apply(Unary::Not, takeLeft), right, left);
}

/// Puts `entry` into the hole at `slot`, moving the hole down past worse entries.
void Ranking::sink(Element entry, Element slot, Element used) {
  auto isAbove = [&](Elements now) { return (now[1] < used) & isBetter(entry, peek(now[1])); };
  Elements end = code.loopWhile({slot, worseChild(slot, used)}, isAbove, [&](Elements now) {
    write(now[0], read(now[1]));
    return Elements{now[1], worseChild(now[1], used)};
  });
  write(end[0], entry);
}

void Ranking::fill() {
  code.loop(0, count, [&](const Index &slot) { write(integer(slot), integer(slot)); });
}

void Ranking::makeHeap() {
  code.loop(0, count / 2, [&](const Index &step) {
    Element slot = integer(Index(count / 2 - 1) - step);
    sink(read(slot), slot, integer(count));
  });
}

void Ranking::admit(const Index &begin, const Index &end) {
  code.loop(begin, end, [&](const Index &position) {
    Element candidate = integer(position);
    code.branch(isBetter(candidate, read(integer(0))),
                [&] { sink(candidate, integer(0), integer(count)); });
  });
}

void Ranking::sortHeap() {
  code.loop(1, count, [&](const Index &step) {
    Element last = integer(Index(count) - step), displaced = read(last);
    write(last, read(integer(0)));
    sink(displaced, integer(0), last);
  });
}

void selectLargest(Code &code, Emitter &emitter, TopKOp op, const Index &row) {
  code.branch(code.holds(op.getCount() > 0), [&] {
    Ranking ranking(code, emitter, op, row);
    ranking.fill();
    ranking.makeHeap();
    ranking.admit(ranking.count, ranking.size);
    ranking.sortHeap();
  });
}

} // namespace ingot
