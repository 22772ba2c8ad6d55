#include "codegen/opencl/Syntax.h"

#include "kernels/opencl/Attributes.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

using namespace mlir;
using llvm::formatv;

namespace ingot::opencl {

bool isStoredAsBits(Type type) {
  auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return real && real.getWidth() < 32;
}

int64_t lanesOf(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : 1;
}

std::string withLanes(StringRef scalar, int64_t lanes) {
  return scalar.str() + (lanes > 1 ? std::to_string(lanes) : "");
}

unsigned Syntax::bitsOf(Type type) const {
  constexpr unsigned kMaskBits = 32;
  Type element = getElementTypeOrSelf(type);
  if (element.isIndex())
    return indexBits;
  return element.isInteger(1) ? kMaskBits : element.getIntOrFloatBitWidth();
}

std::string Syntax::signedType(Type type) const {
  static constexpr std::array kNames = {"char", "short", "int", "long"};
  return withLanes(kNames[llvm::Log2_32(bitsOf(type) / 8)], lanesOf(type));
}

std::string Syntax::type(Type type) const {
  Type element = getElementTypeOrSelf(type);
  if (element.isF32() || element.isF64())
    return withLanes(element.isF32() ? "float" : "double", lanesOf(type));
  if (element.isInteger(1) && lanesOf(type) == 1)
    return "bool";
  return element.isIndex() || element.isInteger(1) ? signedType(type) : unsignedType(type);
}

/// The shortest digits that read back as the same number.
template <typename Float>
static std::string decimal(Float value) {
  std::array<char, 32> buffer{};
  std::string text(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string Syntax::scalar(TypedAttr value, bool isLane) const {
  Type valueType = value.getType();
  llvm::APInt bits;
  if (auto real = dyn_cast<FloatAttr>(value)) {
    llvm::APFloat number = real.getValue();
    bits = number.bitcastToAPInt();
    if (valueType.isF32() && number.isInfinity())
      return number.isNegative() ? "-INFINITY" : "INFINITY";
    if (!isStoredAsBits(valueType) && !number.isFinite())
      return formatv("as_{0}(({1}){2:x})", type(valueType), unsignedType(valueType),
                     bits.getZExtValue());
    if (valueType.isF32())
      return decimal(number.convertToFloat()) + "f";
    if (valueType.isF64())
      return decimal(number.convertToDouble());
  } else {
    bits = cast<IntegerAttr>(value).getValue();
  }
  if (valueType.isIndex() || (valueType.isInteger(1) && isLane))
    return std::to_string(bits.getSExtValue());
  if (valueType.isInteger(1))
    return bits.isZero() ? "false" : "true";
  std::string digits = std::to_string(bits.getZExtValue());
  if (bits.getBitWidth() < 32)
    return formatv("({0}){1}", type(valueType), digits);
  return digits + (bits.getBitWidth() == 32 ? "u" : "ul");
}

std::string Syntax::literal(TypedAttr value) const {
  auto vector = dyn_cast<DenseElementsAttr>(value);
  if (!vector)
    return scalar(value, /*isLane=*/false);
  SmallVector<std::string> lanes;
  for (Attribute lane : vector.getValues<Attribute>())
    lanes.push_back(scalar(cast<TypedAttr>(lane), /*isLane=*/true));
  lanes.resize(vector.isSplat() ? 1 : lanes.size());
  return formatv("({0})({1})", type(value.getType()), llvm::join(lanes, ", "));
}

StringRef addressSpaceOf(Value memref) {
  if (!memref.getDefiningOp<memref::AllocaOp>())
    return "global";
  return cast<MemRefType>(memref.getType()).getMemorySpaceAsInt() == kLocalMemory ? "local"
                                                                                  : "private";
}

} // namespace ingot::opencl
