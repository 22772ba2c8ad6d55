// One element of a tensor, or a vector of them, in a kernel's registers.

#ifndef INGOT_KERNELS_ELEMENT_H
#define INGOT_KERNELS_ELEMENT_H

#include "dialect/Ops.h"

namespace ingot {

class Code;

/// A value that is the same in every lane stays a scalar until it meets a vector.
class Element {
public:
  Element() = default;
  Element(Code &code, mlir::Value value, DType dtype) : owner(&code), ssa(value), type(dtype) {}

  explicit operator bool() const { return static_cast<bool>(ssa); }
  Code &code() const { return *owner; }
  mlir::Value value() const { return ssa; }
  DType dtype() const { return type; }
  /// 1 for a scalar.
  int64_t width() const;

  /// A scalar of the same type.
  Element number(double value) const;
  /// A scalar repeated to `width` lanes, or a vector that has them already.
  Element spread(int64_t width) const;
  /// Lane `i` of the result is lane `lanes[i]` of this vector followed by `other`.
  Element shuffle(Element other, Ints lanes) const;
  /// A shorter vector, or a scalar.
  Element firstLanes(int64_t count) const;

private:
  Code *owner = nullptr;
  mlir::Value ssa;
  DType type = DType::F32;
};

using Elements = llvm::SmallVector<Element, 4>;

/// The signless scalar or vector type that holds elements in registers.
mlir::Type registerType(mlir::MLIRContext *context, DType dtype, int64_t width = 1);

// The pointwise primitives, with the meaning that the dialect gives them.
Element apply(Unary function, Element x);
Element apply(Binary function, Element lhs, Element rhs);
Element compare(Comparison relation, Element lhs, Element rhs);
Element select(Element condition, Element ifTrue, Element ifFalse);
Element convert(Element x, DType dtype);
/// The same bits as another type. If that has another size, the number of lanes changes.
Element reinterpret(Element x, DType dtype);
Element quantize(QuantizeOp op, Element x, Element scale, Element zero);
Element dequantize(Element x, Element scale, Element zero);

/// A function of float32 or float64 by an instruction, or by the C library or the device.
Element applyNatively(Unary function, Element x);
/// A float that is known to lie within the range of `i32`, rounded towards zero.
Element truncate(Element x);
/// `a * b + c`, with one rounding where the target can.
Element multiplyAdd(Element a, Element b, Element c);
/// Rotates a vector so that lane `first` comes first.
Element lanesFrom(Element x, int64_t first);
/// A vector of `width` whose lanes past the first `used` hold the scalar `padding`.
Element padLanes(Element x, int64_t used, int64_t width, Element padding);
/// Combines the lanes of a vector pairwise.
Element combineLanes(Binary combiner, Element x);

#define INGOT_ELEMENT_OPERATOR(symbol, call, function)                                             \
  inline Element operator symbol(Element a, Element b) { return call(function, a, b); }            \
  inline Element operator symbol(Element a, double b) { return call(function, a, a.number(b)); }   \
  inline Element operator symbol(double a, Element b) { return call(function, b.number(a), b); }
INGOT_ELEMENT_OPERATOR(+, apply, Binary::Add)
INGOT_ELEMENT_OPERATOR(-, apply, Binary::Sub)
INGOT_ELEMENT_OPERATOR(*, apply, Binary::Mul)
INGOT_ELEMENT_OPERATOR(/, apply, Binary::Div)
INGOT_ELEMENT_OPERATOR(&, apply, Binary::And)
INGOT_ELEMENT_OPERATOR(|, apply, Binary::Or)
INGOT_ELEMENT_OPERATOR(^, apply, Binary::Xor)
INGOT_ELEMENT_OPERATOR(<<, apply, Binary::Shl)
INGOT_ELEMENT_OPERATOR(>>, apply, Binary::Shr)
INGOT_ELEMENT_OPERATOR(<, compare, Comparison::Lt)
INGOT_ELEMENT_OPERATOR(>, compare, Comparison::Gt)
#undef INGOT_ELEMENT_OPERATOR

inline Element equal(Element a, double b) { return compare(Comparison::Eq, a, a.number(b)); }
/// Two conditions, either of which may be missing, for "always".
inline Element both(Element a, Element b) { return a && b ? a & b : a ? a : b; }
inline Element isNan(Element x) { return compare(Comparison::Ne, x, x); }
inline Element clamp(Element x, double low, double high) {
  return apply(Binary::Min, apply(Binary::Max, x, x.number(low)), x.number(high));
}

} // namespace ingot

#endif
