#include "kernels/Element.h"

#include "kernels/Code.h"
#include "kernels/Math.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;

namespace ingot {

Type registerType(MLIRContext *context, DType dtype, int64_t width) {
  // As its bits, a bfloat16 needs nothing of a processor, of its libraries or of OpenCL.
  Type type = isUnsigned(dtype) || dtype == DType::BF16
                  ? IntegerType::get(context, bytesOf(dtype) * 8)
                  : elementType(context, dtype);
  return width == 1 ? type : VectorType::get(width, type);
}

int64_t Element::width() const {
  auto vector = dyn_cast<VectorType>(ssa.getType());
  return vector ? vector.getNumElements() : 1;
}

Element Element::number(double value) const {
  return owner->constant(Array::fromDoubles(type, {}, value));
}

Element Element::spread(int64_t lanes) const {
  assert((width() == 1 || width() == lanes) && "mixed vectors");
  return {*owner, owner->spread(ssa, lanes), type};
}

Element Element::shuffle(Element other, Ints lanes) const {
  return {*owner, vector::ShuffleOp::create(*owner, ssa, other.spread(width()).value(), lanes),
          type};
}

Element Element::firstLanes(int64_t count) const {
  if (count == width())
    return *this;
  if (count == 1)
    return {*owner, vector::ExtractOp::create(*owner, ssa, 0), type};
  return shuffle(*this, llvm::to_vector(llvm::seq(count)));
}

/// An op whose operands and result all have one type.
template <typename Op, typename... Rest>
static Element make(Element first, Rest... rest) {
  int64_t width = std::max({first.width(), rest.width()...});
  std::array operands{first.spread(width).value(), rest.spread(width).value()...};
  Value result = std::apply(
      [&](auto... values) -> Value { return Op::create(first.code(), values...); }, operands);
  return {first.code(), result, first.dtype()};
}

template <typename Float, typename Signed, typename Unsigned = Signed>
static Element makeByType(Element a, Element b) {
  if (isFloat(a.dtype()))
    return make<Float>(a, b);
  return isSigned(a.dtype()) ? make<Signed>(a, b) : make<Unsigned>(a, b);
}

template <typename Op>
static Element makeCast(Element x, DType dtype) {
  Type type = registerType(x.code().getContext(), dtype, x.width());
  return {x.code(), type == x.value().getType() ? x.value() : Op::create(x.code(), type, x.value()),
          dtype};
}

static std::optional<double> constantOf(Element x) {
  llvm::APFloat real(0.0);
  llvm::APInt integer;
  if (matchPattern(x.value(), m_ConstantFloat(&real)))
    return real.convertToDouble();
  if (matchPattern(x.value(), m_ConstantInt(&integer)))
    return integer.roundToDouble(isSigned(x.dtype()));
  return std::nullopt;
}

static Element signOf(Element x) {
  if (isUnsigned(x.dtype()))
    return select(x > 0, x.number(1), x);
  return select(x > 0, x.number(1), select(x < 0, x.number(-1), x));
}

static Element applyToInteger(Unary function, Element x) {
  switch (function) {
  case Unary::Neg:
    return 0 - x;
  case Unary::Abs:
    return isSigned(x.dtype()) ? select(x < 0, 0 - x, x) : x;
  case Unary::Sign:
    return signOf(x);
  default:
    return x ^ x.code().constant(identityOf(Binary::And, x.dtype()));
  }
}

Element apply(Unary function, Element x) {
  if (!isFloat(x.dtype()))
    return applyToInteger(function, x);
  if (isNarrowFloat(x.dtype()))
    return convert(apply(function, convert(x, DType::F32)), x.dtype());
  Element approximation = approximate(function, x);
  return approximation ? approximation : applyNatively(function, x);
}

Element applyNatively(Unary function, Element x) {
  switch (function) {
  case Unary::Neg:
    return make<arith::NegFOp>(x);
  case Unary::Abs:
    return make<math::AbsFOp>(x);
  case Unary::Sign:
    return signOf(x);
  case Unary::Floor:
    return make<math::FloorOp>(x);
  case Unary::Ceil:
    return make<math::CeilOp>(x);
  case Unary::Round:
    return make<math::RoundEvenOp>(x);
  case Unary::Sqrt:
    return make<math::SqrtOp>(x);
  case Unary::Rsqrt:
    return 1 / make<math::SqrtOp>(x);
  case Unary::Exp:
    return make<math::ExpOp>(x);
  case Unary::Expm1:
    return make<math::ExpM1Op>(x);
  case Unary::Log:
    return make<math::LogOp>(x);
  case Unary::Log1p:
    return make<math::Log1pOp>(x);
  case Unary::Sin:
    return make<math::SinOp>(x);
  case Unary::Cos:
    return make<math::CosOp>(x);
  case Unary::Tan:
    return make<math::TanOp>(x);
  case Unary::Asin:
    return make<math::AsinOp>(x);
  case Unary::Acos:
    return make<math::AcosOp>(x);
  case Unary::Atan:
    return make<math::AtanOp>(x);
  case Unary::Sinh:
    return make<math::SinhOp>(x);
  case Unary::Cosh:
    return make<math::CoshOp>(x);
  case Unary::Tanh:
    return make<math::TanhOp>(x);
  case Unary::Asinh:
    return make<math::AsinhOp>(x);
  case Unary::Acosh:
    return make<math::AcoshOp>(x);
  case Unary::Atanh:
    return make<math::AtanhOp>(x);
  case Unary::Sigmoid:
    return 1 / (1 + apply(Unary::Exp, apply(Unary::Neg, x)));
  case Unary::Erf:
    return make<math::ErfOp>(x);
  case Unary::Erfc:
    return make<math::ErfcOp>(x);
  case Unary::Not:
    break;
  }
  llvm_unreachable("not a function of floats");
}

/// The form that x86 has as one instruction keeps a NaN in `a`; one in `b` takes a second look.
static Element extremum(Comparison better, Element a, Element b) {
  if (constantOf(a) && !constantOf(b))
    std::swap(a, b);
  Element result = select(compare(better, b, a), b, a);
  std::optional<double> known = constantOf(b);
  return !isFloat(a.dtype()) || (known && !std::isnan(*known)) ? result
                                                               : select(isNan(b), b, result);
}

static Element divide(Binary function, Element a, Element b) {
  bool quotient = function == Binary::Div;
  auto unguarded = [&](Element divisor) {
    return quotient ? makeByType<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(a, divisor)
                    : makeByType<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(a, divisor);
  };
  if (isFloat(a.dtype()) || constantOf(b).value_or(0) > 0)
    return unguarded(b);
  if (isUnsigned(a.dtype()))
    return unguarded(select(equal(b, 0), b.number(1), b));
  // Dividing the lowest integer by -1 would trap as well.
  Element negates = equal(b, -1), result = unguarded(select(equal(b, 0) | negates, b.number(1), b));
  return quotient ? select(negates, 0 - a, result) : result;
}

/// Squares once for each bit of the exponent.
static Element integerPower(Element base, Element exponent) {
  int64_t width = std::max(base.width(), exponent.width());
  exponent = apply(Binary::Max, exponent, exponent.number(0));
  Elements start = {base.number(1).spread(width), base.spread(width), exponent.spread(width)};
  return base.code().loop(0, bytesOf(base.dtype()) * 8, start, [](const Index &, Elements now) {
    return Elements{select(equal(now[2] & 1, 0), now[0], now[0] * now[1]), now[1] * now[1],
                    now[2] >> 1};
  })[0];
}

static Element shiftAmount(Element amount) {
  auto most = static_cast<double>(bytesOf(amount.dtype()) * 8 - 1);
  std::optional<double> known = constantOf(amount);
  return known && *known >= 0 && *known <= most ? amount : clamp(amount, 0, most);
}

Element apply(Binary function, Element a, Element b) {
  if (isNarrowFloat(a.dtype()))
    return convert(apply(function, convert(a, DType::F32), convert(b, DType::F32)), a.dtype());
  switch (function) {
  case Binary::Add:
    return makeByType<arith::AddFOp, arith::AddIOp>(a, b);
  case Binary::Sub:
    return makeByType<arith::SubFOp, arith::SubIOp>(a, b);
  case Binary::Mul:
    return makeByType<arith::MulFOp, arith::MulIOp>(a, b);
  case Binary::Div:
  case Binary::Rem:
    return divide(function, a, b);
  case Binary::Pow:
    return isFloat(a.dtype()) ? make<math::PowFOp>(a, b) : integerPower(a, b);
  case Binary::Max:
    return extremum(Comparison::Gt, a, b);
  case Binary::Min:
    return extremum(Comparison::Lt, a, b);
  case Binary::Atan2:
    if (Element approximation = approximateAtan2(a, b))
      return approximation;
    return make<math::Atan2Op>(a, b);
  case Binary::And:
    return make<arith::AndIOp>(a, b);
  case Binary::Or:
    return make<arith::OrIOp>(a, b);
  case Binary::Xor:
    return make<arith::XOrIOp>(a, b);
  case Binary::Shl:
    return make<arith::ShLIOp>(a, shiftAmount(b));
  case Binary::Shr:
    return isSigned(a.dtype()) ? make<arith::ShRSIOp>(a, shiftAmount(b))
                               : make<arith::ShRUIOp>(a, shiftAmount(b));
  }
  llvm_unreachable("unknown function");
}

/// An `i64` as the `i32` that it was widened from, or that it equals as a constant. Else nothing.
static Element asWord(Element x) {
  if (x.dtype() != DType::I64)
    return {};
  auto widening = x.value().getDefiningOp<arith::ExtSIOp>();
  if (widening && getElementTypeOrSelf(widening.getIn()).isInteger(32))
    return {x.code(), widening.getIn(), DType::I32};
  APInt number;
  if (!matchPattern(x.value(), m_ConstantInt(&number)) || !number.isSignedIntN(32))
    return {};
  Element zero = x.code().constant(Array(DType::I32, {}));
  return zero.number(number.signedRoundToDouble()).spread(x.width());
}

Element compare(Comparison relation, Element a, Element b) {
  // GPUs emulate 64 bits, and Mesa 22 gets such a comparison wrong.
  if (Element left = asWord(a), right = asWord(b); left && right)
    return compare(relation, left, right);
  if (isNarrowFloat(a.dtype()))
    return compare(relation, convert(a, DType::F32), convert(b, DType::F32));
  using F = arith::CmpFPredicate;
  using I = arith::CmpIPredicate;
  // In the order of `Comparison`.
  static constexpr std::array kFloat = {F::OEQ, F::UNE, F::OLT, F::OLE, F::OGT, F::OGE};
  static constexpr std::array kSigned = {I::eq, I::ne, I::slt, I::sle, I::sgt, I::sge};
  static constexpr std::array kUnsigned = {I::eq, I::ne, I::ult, I::ule, I::ugt, I::uge};
  Code &code = a.code();
  int64_t width = std::max(a.width(), b.width());
  Value lhs = a.spread(width).value(), rhs = b.spread(width).value();
  auto which = static_cast<size_t>(relation);
  if (isFloat(a.dtype()))
    return {code, arith::CmpFOp::create(code, kFloat[which], lhs, rhs), DType::Bool};
  I predicate = (isSigned(a.dtype()) ? kSigned : kUnsigned)[which];
  return {code, arith::CmpIOp::create(code, predicate, lhs, rhs), DType::Bool};
}

Element select(Element condition, Element ifTrue, Element ifFalse) {
  int64_t width = std::max({condition.width(), ifTrue.width(), ifFalse.width()});
  Value lhs = ifTrue.spread(width).value(), rhs = ifFalse.spread(width).value();
  return {ifTrue.code(), arith::SelectOp::create(ifTrue.code(), condition.value(), lhs, rhs),
          ifTrue.dtype()};
}

/// LLVM leaves a float beyond the integer's range undefined, so those never reach its conversion.
static Element saturate(Element x, DType dtype) {
  Code &code = x.code();
  Element lowest = code.constant(identityOf(Binary::Max, dtype));
  Element highest = code.constant(identityOf(Binary::Min, dtype));
  double beyond = std::ldexp(1.0, static_cast<int>(bytesOf(dtype) * 8) - (isSigned(dtype) ? 1 : 0));
  Element above = compare(Comparison::Ge, x, x.number(beyond));
  Element below = x < (isSigned(dtype) ? -beyond : 0);
  Element safe = select(above | below | isNan(x), x.number(0), x);
  Element result = isSigned(dtype) ? makeCast<arith::FPToSIOp>(safe, dtype)
                                   : makeCast<arith::FPToUIOp>(safe, dtype);
  return select(above, highest, select(below, lowest, result));
}

constexpr int kBitsPastBFloat16 = 16;

static Element fromBFloat16(Element x) {
  Element bits = convert(reinterpret(x, DType::U16), DType::U32);
  return reinterpret(bits << kBitsPastBFloat16, DType::F32);
}

/// Rounds to the nearest even. A NaN is made quiet, or it might lose all of its fraction.
static Element toBFloat16(Element x) {
  constexpr double kQuiet = 1 << 22, kAlmostHalf = 0x7fff;
  Element bits = reinterpret(x, DType::U32);
  Element rounded = bits + kAlmostHalf + (bits >> kBitsPastBFloat16 & 1);
  bits = select(isNan(x), bits | kQuiet, rounded) >> kBitsPastBFloat16;
  return reinterpret(convert(bits, DType::U16), DType::BF16);
}

Element convert(Element x, DType to) {
  DType from = x.dtype();
  if (from == to)
    return x;
  if (to == DType::Bool)
    return compare(Comparison::Ne, x, x.number(0));
  if ((isNarrowFloat(from) || isNarrowFloat(to)) && from != DType::F32 && to != DType::F32)
    return convert(convert(x, DType::F32), to);
  if (from == DType::BF16 || to == DType::BF16)
    return from == DType::BF16 ? fromBFloat16(x) : toBFloat16(x);
  bool widens = from == DType::Bool || bytesOf(to) > bytesOf(from);
  if (isFloat(from) && isFloat(to))
    return widens ? makeCast<arith::ExtFOp>(x, to) : makeCast<arith::TruncFOp>(x, to);
  if (isFloat(from))
    return convert(saturate(x, bytesOf(to) < bytesOf(DType::I32) ? DType::I32 : to), to);
  if (isFloat(to))
    return isSigned(from) ? makeCast<arith::SIToFPOp>(x, to) : makeCast<arith::UIToFPOp>(x, to);
  if (!widens)
    return makeCast<arith::TruncIOp>(x, to);
  return isSigned(from) ? makeCast<arith::ExtSIOp>(x, to) : makeCast<arith::ExtUIOp>(x, to);
}

Element reinterpret(Element x, DType dtype) {
  if (bytesOf(dtype) == bytesOf(x.dtype()))
    return makeCast<arith::BitcastOp>(x, dtype);
  Code &code = x.code();
  auto vectorOf = [&](DType type, int64_t lanes) {
    return VectorType::get(lanes, registerType(code.getContext(), type));
  };
  int64_t width = x.width() * bytesOf(x.dtype()) / bytesOf(dtype);
  Value bits = x.value();
  if (x.width() == 1)
    bits = vector::BroadcastOp::create(code, vectorOf(x.dtype(), 1), bits);
  bits = vector::BitCastOp::create(code, vectorOf(dtype, width), bits);
  return {code, width == 1 ? vector::ExtractOp::create(code, bits, 0) : bits, dtype};
}

Element truncate(Element x) { return makeCast<arith::FPToSIOp>(x, DType::I32); }

Element multiplyAdd(Element a, Element b, Element c) {
  return isFloat(a.dtype()) && a.code().target().hasFma ? make<math::FmaOp>(a, b, c) : a * b + c;
}

Element lanesFrom(Element x, int64_t first) {
  return x.shuffle(x, llvm::to_vector(llvm::seq(first, first + x.width())));
}

Element padLanes(Element x, int64_t used, int64_t width, Element padding) {
  if (used == width)
    return x.spread(width);
  IntVector wider, chosen;
  for (int64_t lane : llvm::seq(width)) {
    wider.push_back(lane % x.width());
    chosen.push_back(lane < used ? lane : width + lane);
  }
  return (x.width() == 1 ? x.spread(width) : x.shuffle(x, wider)).shuffle(padding, chosen);
}

Element combineLanes(Binary combiner, Element x) {
  for (int64_t half = x.width() / 2; half > 0; half /= 2) {
    Element front = x.firstLanes(half), back = lanesFrom(x, half);
    x = apply(combiner, front, back.firstLanes(half));
  }
  return x;
}

} // namespace ingot
