#include "kernels/Index.h"

#include "mlir/IR/BuiltinTypes.h"

namespace ingot {

int64_t keyOf(const Dim &size) {
  return size.isFixed() ? size.value() : static_cast<int64_t>(size_t{hash_value(size)});
}

static bool isVector(const Index::Term &term) {
  return mlir::isa<mlir::VectorType>(term.atom->value.getType());
}

Index Index::lanes(int64_t count) {
  Index index;
  index.stride = count > 1 ? 1 : 0;
  index.laneCount = count;
  index.range = {0, count - 1};
  return index;
}

int64_t Index::width() const { return static_cast<int64_t>(llvm::PowerOf2Ceil(laneCount)); }

bool Index::hasVectorAtoms() const { return llvm::any_of(parts, isVector); }

Index Index::narrowed(const Bounds &known) const {
  Index index = *this;
  index.range = range.narrowed(known);
  return index;
}

int64_t Index::termMagnitude() const {
  auto magnitudeOf = [](const Dim &size) -> Dim { return Bounds{size, size}.magnitude(); };
  Dim total = magnitudeOf(offset) + magnitudeOf(stride) * (laneCount - 1);
  for (const Term &term : parts)
    total += magnitudeOf(term.scale) * term.atom->bounds.magnitude();
  return total.value();
}

Index Index::uniformPart() const {
  if (isUniform())
    return *this;
  Index uniform = *this;
  uniform.stride = 0;
  llvm::erase_if(uniform.parts, isVector);
  uniform.normalize();
  // Without vector terms it is the position of the first lane.
  return hasVectorAtoms() ? uniform : uniform.narrowed(range);
}

std::pair<Index, Index> Index::split(const Dim &divisor) const {
  Index whole, rest;
  std::tie(whole.offset, rest.offset) = splitMultiple(offset, divisor);
  whole.laneCount = rest.laneCount = laneCount;
  for (const Term &term : parts) {
    if (auto [scale, left] = splitMultiple(term.scale, divisor); left == 0)
      whole.parts.push_back({term.atom, scale});
    else
      rest.parts.push_back(term);
  }
  if (divides(divisor, stride))
    whole.stride = stride / divisor;
  else
    rest.stride = stride;
  whole.normalize();
  rest.normalize();
  return {whole.narrowed((range + rest.range * -1).dividedExactlyBy(divisor)),
          rest.narrowed(range + whole.range * -divisor)};
}

void Index::appendKey(llvm::SmallVectorImpl<int64_t> &key) const {
  key.append({keyOf(offset), keyOf(stride), laneCount});
  for (const Term &term : parts)
    key.append({term.atom->number, keyOf(term.scale)});
}

void Index::normalize() {
  llvm::erase_if(parts, [](const Term &term) { return term.scale == 0; });
  if (stride == 0 && !hasVectorAtoms())
    laneCount = 1;
  range = Bounds{offset, offset} + Bounds{0, laneCount - 1} * stride;
  for (const Term &term : parts)
    range = range + term.atom->bounds * term.scale;
}

Index operator+(const Index &lhs, const Index &rhs) {
  assert((lhs.isUniform() || rhs.isUniform() || lhs.laneCount == rhs.laneCount) && "mixed vectors");
  Index sum = lhs;
  sum.offset = lhs.offset + rhs.offset;
  sum.stride = lhs.stride + rhs.stride;
  sum.laneCount = std::max(lhs.laneCount, rhs.laneCount);
  for (const Index::Term &term : rhs.parts) {
    auto *place = llvm::lower_bound(sum.parts, term, [](const auto &a, const auto &b) {
      return std::pair(a.atom->depth, a.atom->number) < std::pair(b.atom->depth, b.atom->number);
    });
    if (place != sum.parts.end() && place->atom == term.atom)
      place->scale += term.scale;
    else
      sum.parts.insert(place, term);
  }
  sum.range = lhs.range + rhs.range;
  // Only where terms or lanes meet can something cancel.
  if (sum.parts.size() == lhs.parts.size() + rhs.parts.size() &&
      (lhs.stride == 0 || rhs.stride == 0))
    return sum;
  Bounds apart = sum.range;
  sum.normalize();
  return sum.narrowed(apart);
}

Index operator*(Index index, const Dim &factor) {
  if (factor == 0 || factor == 1)
    return factor == 0 ? Index() : index;
  index.range = index.range * factor;
  index.offset *= factor;
  index.stride *= factor;
  for (Index::Term &term : index.parts)
    term.scale *= factor;
  return index;
}

} // namespace ingot
