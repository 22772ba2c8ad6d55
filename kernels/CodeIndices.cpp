// Index arithmetic that needs ops: division, clamping, and turning a linear form into a value.

#include "kernels/Code.h"

#include <numeric>

using namespace mlir;

namespace ingot {

/// The first number of a key, apart from those that are addresses of values.
enum KeyKind : int64_t { kSumKey, kQuotientKey };

Index Code::atom(Value value, Bounds bounds, unsigned depth, int64_t lanes) {
  if (bounds.min == bounds.max)
    return bounds.min;
  atoms.push_back({value, bounds, depth, static_cast<unsigned>(atoms.size())});
  return Index(&atoms.back(), lanes);
}

static unsigned depthOf(const Index &index) {
  return index.terms().empty() ? 0 : index.terms().back().atom->depth;
}

Index Code::index(Value value, Bounds bounds) { return atom(value, bounds, scopes.size(), 1); }

Index Code::clampedIndex(Element integers, int64_t size, int64_t lanes) {
  if (bytesOf(integers.dtype()) < bytesOf(laneType) || integers.dtype() == DType::U32)
    integers = convert(integers, DType::I64);
  Element clamped = convert(clamp(integers, 0, static_cast<double>(size - 1)), laneType);
  if (clamped.width() > 1)
    return atom(clamped.value(), {0, size - 1}, scopes.size(), lanes);
  return index(arith::IndexCastOp::create(*this, getIndexType(), clamped.value()), {0, size - 1});
}

Index Code::assume(const Index &index, Bounds bounds) {
  Bounds known = index.bounds();
  if (known.min >= bounds.min && known.max <= bounds.max)
    return index;
  return atom(materialize(index), bounds, depthOf(index), 1);
}

Index Code::min(const Index &lhs, const Index &rhs) {
  Bounds difference = (lhs - rhs).bounds(), a = lhs.bounds(), b = rhs.bounds();
  if (difference.max <= 0 || difference.min >= 0)
    return difference.max <= 0 ? lhs : rhs;
  Value first = materialize(lhs), second = materialize(rhs);
  return atom(arith::MinSIOp::create(*this, first, second),
              {std::min(a.min, b.min), std::min(a.max, b.max)},
              std::max(depthOf(lhs), depthOf(rhs)), 1);
}

/// The quotient, if it is the same all over `bounds`.
static std::optional<int64_t> fixedQuotient(Bounds bounds, int64_t divisor) {
  int64_t least = llvm::divideFloorSigned(bounds.min, divisor);
  return least == llvm::divideFloorSigned(bounds.max, divisor) ? std::optional(least)
                                                               : std::nullopt;
}

Index Code::divide(const Index &index, int64_t divisor) {
  auto [whole, rest] = index.split(divisor);
  if (std::optional<int64_t> fixed = fixedQuotient(rest.bounds(), divisor))
    return whole + *fixed;

  // (16 i + lane) / 64 is i / 4: small terms that cannot carry drop out, the lanes among them.
  auto scales = llvm::map_to_vector(rest.terms(), [](Index::Term term) { return term.scale; });
  if (rest.laneStride() != 0)
    scales.push_back(rest.laneStride());
  for (int64_t scale : scales) {
    int64_t factor = std::gcd(scale, divisor);
    if (factor == 1)
      continue;
    auto [high, low] = rest.split(factor);
    if (std::optional<int64_t> carry = fixedQuotient(low.bounds(), factor))
      return whole + divide(high + *carry, divisor / factor);
  }

  // Make the dividend as small as it can be without going negative, and divide without a sign.
  int64_t shift = llvm::divideFloorSigned(rest.bounds().min, divisor);
  Index dividend = rest - shift * divisor;
  Key key = {kQuotientKey, divisor};
  dividend.appendKey(key);
  Value quotient = once(key, [&]() -> Value {
    Value value = materialize(dividend);
    value = arith::DivUIOp::create(*this, value, number(value.getType(), divisor));
    atom(value, {0, dividend.bounds().max / divisor}, depthOf(dividend), dividend.lanes());
    quotients[value] = &atoms.back();
    return value;
  });
  return whole + shift + Index(quotients[quotient], dividend.lanes());
}

std::pair<Index, Index> Code::divideWithRest(const Index &index, int64_t divisor) {
  Index quotient = divide(index, divisor);
  return {quotient, index - quotient * divisor};
}

SmallVector<Index, 4> Code::unflatten(Index position, const Axes &axes) {
  SmallVector<Index, 4> positions;
  for (const Axis &axis : axes) {
    if (&axis == &axes.back())
      positions.push_back(position);
    else
      std::tie(position, positions.emplace_back()) = divideWithRest(position, axis.size);
  }
  return positions;
}

Index Code::offsetAlong(const Index &position, const Axes &axes) {
  Index offset;
  for (auto [along, axis] : llvm::zip_equal(unflatten(position, axes), axes))
    offset = offset + along * axis.stride;
  return offset;
}

Value Code::scalarPart(const Index &index) {
  Value sum;
  auto add = [&](Value term, int64_t scale) {
    sum = once({kSumKey, keyOf(sum), keyOf(term), scale}, [&]() -> Value {
      if (scale != 1)
        term = arith::MulIOp::create(*this, term, number(getIndexType(), scale));
      return sum ? arith::AddIOp::create(*this, sum, term) : term;
    });
  };
  for (Index::Term term : index.terms())
    if (term.atom->value.getType().isIndex())
      add(term.atom->value, term.scale);
  if (!sum || index.constant() != 0)
    add(number(getIndexType(), index.constant()), 1);
  return sum;
}

Value Code::vectorPart(const Index &index) {
  auto type = cast<VectorType>(registerType(getContext(), laneType, index.width()));
  SmallVector<Attribute> steps;
  for (int64_t lane : llvm::seq(index.width()))
    steps.push_back(getIntegerAttr(type.getElementType(), lane * index.laneStride()));
  Value sum = constant(DenseElementsAttr::get(type, steps));
  for (Index::Term term : index.terms()) {
    if (term.atom->value.getType().isIndex())
      continue;
    Value scaled = arith::MulIOp::create(*this, term.atom->value, number(type, term.scale));
    sum = arith::AddIOp::create(*this, sum, scaled);
  }
  return sum;
}

Value Code::materialize(const Index &index) {
  return index.isUniform() ? scalarPart(index) : integers(index).value();
}

Element Code::integers(const Index &index) {
  Value first =
      arith::IndexCastOp::create(*this, registerType(getContext(), laneType), scalarPart(index));
  Element base(*this, first, laneType);
  return index.isUniform() ? base : base + Element(*this, vectorPart(index), laneType);
}

Element Code::isWithin(const Index &index, int64_t size) {
  if (index.bounds().within(size))
    return {};
  Value value = materialize(index), limit = number(value.getType(), size);
  return {*this, arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, value, limit),
          DType::Bool};
}

} // namespace ingot
