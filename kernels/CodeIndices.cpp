// Index arithmetic that needs ops: division, clamping, and turning a linear form into a value.

#include "dialect/dim/Polynomial.h"
#include "kernels/Code.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace ingot {

/// The first number of a key, apart from those that are addresses of values.
enum KeyKind : int64_t { kSumKey, kQuotientKey };

static DType integersFor(const Bounds &bounds) {
  return bounds.fit32Bits() ? DType::I32 : DType::I64;
}

Index Code::atom(Value value, const Bounds &bounds, unsigned depth, int64_t lanes) {
  if (bounds.min == bounds.max)
    return bounds.min;
  needsWideIndex |= lanes == 1 && !bounds.fit32Bits();
  atoms.push_back({value, bounds, depth, static_cast<unsigned>(atoms.size())});
  return Index(&atoms.back(), lanes);
}

static unsigned depthOf(const Index &index) {
  return index.terms().empty() ? 0 : index.terms().back().atom->depth;
}

Index Code::index(Value value, const Bounds &bounds) {
  return atom(value, bounds, scopes.size(), 1);
}

Index Code::clampedIndex(Element integers, const Dim &size, int64_t lanes) {
  DType dtype = integersFor({0, size - 1});
  if (bytesOf(integers.dtype()) < bytesOf(dtype) || integers.dtype() == DType::U32)
    integers = convert(integers, DType::I64);
  Element last = Code::size(maximum(size - 1, 0), integers.dtype());
  Element clamped =
      convert(apply(Binary::Min, apply(Binary::Max, integers, integers.number(0)), last), dtype);
  if (clamped.width() > 1)
    return atom(clamped.value(), {0, size - 1}, scopes.size(), lanes);
  return index(arith::IndexCastOp::create(*this, getIndexType(), clamped.value()), {0, size - 1});
}

Index Code::assume(const Index &index, const Bounds &bounds) {
  if (index.bounds().within(bounds))
    return index;
  return atom(materialize(index), bounds, depthOf(index), 1);
}

Index Code::collapse(const Index &index) {
  return atom(materialize(index), index.bounds(), depthOf(index), 1);
}

Index Code::min(const Index &lhs, const Index &rhs) {
  Bounds difference = (lhs - rhs).bounds();
  if (always(difference.max <= 0))
    return lhs;
  if (always(difference.min >= 0))
    return rhs;
  assert(lhs.isUniform() && rhs.isUniform() && "only the bounds of loops are compared");
  Value first = scalarPart(lhs), second = scalarPart(rhs);
  return atom(arith::MinSIOp::create(*this, first, second), minimum(lhs.bounds(), rhs.bounds()),
              std::max(depthOf(lhs), depthOf(rhs)), 1);
}

/// The quotient, if it is the same all over `bounds`.
static std::optional<Dim> fixedQuotient(const Bounds &bounds, const Dim &divisor) {
  Bounds quotient = bounds.dividedBy(divisor);
  return quotient.min == quotient.max ? std::optional(quotient.min) : std::nullopt;
}

static Dim commonFactorOf(const Dim &scale, const Dim &divisor) {
  if (!scale.isFixed() && scale.lowest() >= 0 && divides(scale, divisor))
    return scale;
  return dim::commonFactor(scale, dim::commonFactor(divisor));
}

Index Code::quotientAtom(const Index &dividend, const Dim &divisor) {
  // Make the dividend as small as it can be without going negative, and divide without a sign.
  int64_t shift = dividend.bounds().dividedBy(divisor).min.lowest();
  Index shifted = dividend - shift * divisor;
  Key key = {kQuotientKey, ingot::keyOf(divisor)};
  shifted.appendKey(key);
  Value quotient = once(key, [&]() -> Value {
    Value value = materialize(shifted);
    // A divisor that the integers cannot hold is past the dividend, and so is the largest they can.
    Dim safe = maximum(divisor, 1);
    if (!shifted.isUniform() && shifted.bounds().fit32Bits())
      safe = minimum(safe, std::numeric_limits<int32_t>::max());
    value = arith::DivUIOp::create(*this, value, number(value.getType(), safe));
    atoms.push_back({value,
                     {0, shifted.bounds().dividedBy(divisor).max},
                     depthOf(shifted),
                     static_cast<unsigned>(atoms.size())});
    quotients[value] = &atoms.back();
    return value;
  });
  return Index(quotients[quotient], shifted.lanes()) + shift;
}

Index Code::divide(const Index &index, const Dim &divisor) {
  if (divisor == 1)
    return index;
  Bounds bounds = index.bounds().dividedBy(divisor);
  if (bounds.min == bounds.max)
    return bounds.min;
  auto [whole, rest] = index.split(divisor);
  if (std::optional<Dim> fixed = fixedQuotient(rest.bounds(), divisor))
    return (whole + *fixed).narrowed(bounds);

  // (16 i + lane) / 64 is i / 4: small terms that cannot carry drop out, the lanes among them.
  auto scales = llvm::map_to_vector(rest.terms(), [](const auto &term) { return term.scale; });
  if (rest.laneStride() != 0)
    scales.push_back(rest.laneStride());
  for (const Dim &scale : scales) {
    Dim factor = commonFactorOf(scale, divisor);
    if (factor == 1)
      continue;
    auto [high, low] = rest.split(factor);
    if (std::optional<Dim> carry = fixedQuotient(low.bounds(), factor))
      return (whole + divide(high + *carry, divisor / factor)).narrowed(bounds);
  }

  // Where the two parts cancel each other, the rest alone would need a wider division.
  if (!rest.bounds().fit32Bits() && index.bounds().fit32Bits() && rest.lanes() == index.lanes())
    return quotientAtom(index, divisor);
  return (whole + quotientAtom(rest, divisor)).narrowed(bounds);
}

Index Code::collapseIfLarge(const Index &index) {
  // Strides take the index itself no further than the largest tensor, and its terms as many times
  // further as they are now. The bits to spare are for the sum over a view's axes.
  constexpr int64_t kMaxTerms = int64_t{1} << 56;
  int64_t excess = index.termMagnitude() / std::max<int64_t>(index.bounds().magnitude(), 1);
  if (excess <= kMaxTerms / std::max<int64_t>(largestTensor, 1))
    return index;
  Index terms = index.hasVectorAtoms() ? index : index.uniformPart();
  Index collapsed = atom(materialize(terms), terms.bounds(), depthOf(terms), terms.lanes());
  return (collapsed + (index - terms)).narrowed(index.bounds());
}

std::pair<Index, Index> Code::divideWithRest(const Index &index, const Dim &divisor) {
  if (divisor == 1)
    return {index, 0};
  Index quotient = divide(index, divisor);
  Index rest = (index - quotient * divisor).narrowed({0, divisor - 1});
  return {collapseIfLarge(quotient), collapseIfLarge(rest)};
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

Value Code::sumUniformTerms(const Index &index, Type type) {
  Value sum;
  auto add = [&](Value term, const Dim &scale) {
    Key key = {kSumKey, type.isIndex(), keyOf(sum), keyOf(term), ingot::keyOf(scale)};
    sum = once(key, [&]() -> Value {
      if (term.getType() != type)
        term = arith::IndexCastOp::create(*this, type, term);
      if (scale != 1)
        term = arith::MulIOp::create(*this, term, number(type, scale));
      return sum ? arith::AddIOp::create(*this, sum, term) : term;
    });
  };
  for (const Index::Term &term : index.terms())
    if (term.atom->value.getType().isIndex())
      add(term.atom->value, term.scale);
  if (!sum || index.constant() != 0)
    add(number(type, index.constant()), 1);
  return sum;
}

Value Code::scalarPart(const Index &index) {
  Index uniform = index.uniformPart();
  needsWideIndex |= !uniform.bounds().fit32Bits();
  // A narrow `index` must not overflow, but plain integers may wrap around.
  if (device.hasNarrowIndex && !needsWideIndex && !llvm::isInt<32>(uniform.termMagnitude()))
    return arith::IndexCastOp::create(*this, getIndexType(),
                                      sumUniformTerms(uniform, getI32Type()));
  return sumUniformTerms(uniform, getIndexType());
}

Value Code::materialize(const Index &index) {
  return index.isUniform() ? scalarPart(index) : integers(index).value();
}

Element Code::integers(const Index &index) { return integers(index, integersFor(index.bounds())); }

Element Code::integers(const Index &index, DType dtype) {
  Type scalar = registerType(getContext(), dtype);
  Element base(*this, createOrFold<arith::IndexCastOp>(scalar, scalarPart(index)), dtype);
  if (index.isUniform())
    return base;

  auto type = VectorType::get(index.width(), scalar);
  const Dim &stride = index.laneStride();
  SmallVector<Attribute> steps;
  for (int64_t lane : llvm::seq(index.width()))
    steps.push_back(getIntegerAttr(scalar, lane * (stride.isFixed() ? stride.value() : 1)));
  Element sum(*this, constant(DenseElementsAttr::get(type, steps)), dtype);
  if (!stride.isFixed())
    sum = sum * Element(*this, number(scalar, stride), dtype);
  for (const Index::Term &term : index.terms()) {
    Value lanes = term.atom->value;
    if (lanes.getType().isIndex())
      continue;
    DType own = getElementTypeOrSelf(lanes).isInteger(32) ? DType::I32 : DType::I64;
    sum =
        sum + convert({*this, lanes, own}, dtype) * Element(*this, number(type, term.scale), dtype);
  }
  return base + sum;
}

Element Code::isWithin(const Index &index, const Dim &size) {
  return index.bounds().within(size) ? Element() : compareWithin(index, size);
}

Element Code::compareWithin(const Index &index, const Dim &size) {
  Value value = materialize(index);
  // The size itself may not fit the index's integers.
  int64_t end = std::max<int64_t>(index.bounds().max.highest() + 1, 0);
  Dim most = llvm::isInt<32>(size.highest()) ? size : minimum(size, end);
  Value limit = number(value.getType(), maximum(most, 0));
  return {*this, arith::CmpIOp::create(*this, arith::CmpIPredicate::ult, value, limit),
          DType::Bool};
}

} // namespace ingot
