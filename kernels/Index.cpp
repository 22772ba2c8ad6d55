#include "kernels/Index.h"

#include "mlir/IR/BuiltinTypes.h"

namespace ingot {

Index Index::lanes(int64_t count) {
  Index index;
  index.stride = count > 1 ? 1 : 0;
  index.laneCount = count;
  return index;
}

int64_t Index::width() const { return static_cast<int64_t>(llvm::PowerOf2Ceil(laneCount)); }

bool Index::hasVectorAtoms() const {
  return llvm::any_of(
      parts, [](Term term) { return mlir::isa<mlir::VectorType>(term.atom->value.getType()); });
}

Bounds Index::bounds() const {
  Bounds total{offset, offset};
  auto add = [&](Bounds bounds, int64_t scale) {
    total.min += scale * (scale > 0 ? bounds.min : bounds.max);
    total.max += scale * (scale > 0 ? bounds.max : bounds.min);
  };
  add({0, laneCount - 1}, stride);
  for (Term term : parts)
    add(term.atom->bounds, term.scale);
  return total;
}

std::pair<Index, Index> Index::split(int64_t divisor) const {
  Index whole, rest(offset);
  whole.laneCount = rest.laneCount = laneCount;
  for (Term term : parts) {
    if (term.scale % divisor == 0)
      whole.parts.push_back({term.atom, term.scale / divisor});
    else
      rest.parts.push_back(term);
  }
  if (stride % divisor == 0)
    whole.stride = stride / divisor;
  else
    rest.stride = stride;
  whole.normalize();
  rest.normalize();
  return {whole, rest};
}

void Index::appendKey(llvm::SmallVectorImpl<int64_t> &key) const {
  key.append({offset, stride, laneCount});
  for (Term term : parts)
    key.append({term.atom->number, term.scale});
}

void Index::normalize() {
  llvm::erase_if(parts, [](Term term) { return term.scale == 0; });
  if (stride == 0 && !hasVectorAtoms())
    laneCount = 1;
}

Index operator+(const Index &lhs, const Index &rhs) {
  assert((lhs.isUniform() || rhs.isUniform() || lhs.laneCount == rhs.laneCount) && "mixed vectors");
  Index sum = lhs;
  sum.offset += rhs.offset;
  sum.stride += rhs.stride;
  sum.laneCount = std::max(lhs.laneCount, rhs.laneCount);
  for (Index::Term term : rhs.parts) {
    auto *place = llvm::lower_bound(sum.parts, term, [](Index::Term a, Index::Term b) {
      return std::pair(a.atom->depth, a.atom->number) < std::pair(b.atom->depth, b.atom->number);
    });
    if (place != sum.parts.end() && place->atom == term.atom)
      place->scale += term.scale;
    else
      sum.parts.insert(place, term);
  }
  sum.normalize();
  return sum;
}

Index operator*(Index index, int64_t factor) {
  index.offset *= factor;
  index.stride *= factor;
  for (Index::Term &term : index.parts)
    term.scale *= factor;
  index.normalize();
  return index;
}

} // namespace ingot
