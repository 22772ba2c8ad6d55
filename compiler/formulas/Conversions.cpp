#include "compiler/formulas/Conversions.h"

#include "compiler/formulas/Common.h"

namespace ingot {

static DType unsignedLike(DType dtype) {
  constexpr std::array kTypes = {DType::U8, DType::U16, DType::U32, DType::U64};
  return kTypes[llvm::Log2_64(bytesOf(dtype))];
}

Tensor reinterpret(Tensor x, DType dtype) {
  int64_t from = bytesOf(x.dtype()), to = bytesOf(dtype);
  if (from == to)
    return bitcast(x, dtype);
  int64_t pieces = std::max(from, to) / std::min(from, to);
  DType wide = unsignedLike(from > to ? x.dtype() : dtype);
  Tensor bits = cast(bitcast(x, unsignedLike(x.dtype())), wide);
  Tensor shifts = x.builder().iota(wide, {pieces}, 0) * (8.0 * std::min(from, to));
  if (from > to)
    return bitcast(cast(expandDims(bits, -1) >> shifts, unsignedLike(dtype)), dtype);
  return bitcast(reduceAway(Binary::Or, bits << alongAxis(shifts, x, -1), -1), dtype);
}

Tensor castTruncating(Tensor x, DType dtype) {
  if (!isFloat(x.dtype()) || !isFloat(dtype) || bytesOf(dtype) >= bytesOf(x.dtype()))
    return cast(x, dtype);
  auto digitsOf = [&](DType each) {
    return llvm::APFloat::semanticsPrecision(semanticsOf(x.builder().getContext(), each));
  };
  double dropped = digitsOf(x.dtype()) - digitsOf(dtype);
  Tensor kept = bitcast(bitcast(x, unsignedLike(x.dtype())) >> dropped << dropped, x.dtype());
  return cast(surrogate(select(isNan(x), x, kept), x), dtype);
}

} // namespace ingot
