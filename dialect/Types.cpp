#include "dialect/Types.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

#include <bit>
#include <cstring>

using namespace mlir;

namespace ingot {

/// Larger constants would crowd a dump, and a dense attribute is never freed.
constexpr int64_t kMaxDenseElements = 64;

Type elementType(MLIRContext *context, DType dtype) {
  switch (dtype) {
  case DType::Bool:
    return IntegerType::get(context, 1);
  case DType::F16:
    return Float16Type::get(context);
  case DType::F32:
    return Float32Type::get(context);
  case DType::F64:
    return Float64Type::get(context);
  default:
    return IntegerType::get(context, bytesOf(dtype) * 8,
                            isUnsigned(dtype) ? IntegerType::Unsigned : IntegerType::Signless);
  }
}

RankedTensorType tensorType(MLIRContext *context, DType dtype, Ints shape) {
  return RankedTensorType::get(shape, elementType(context, dtype));
}

DType dtypeOf(Type type) {
  type = getElementTypeOrSelf(type);
  unsigned bits = type.getIntOrFloatBitWidth();
  if (bits == 1)
    return DType::Bool;
  // Each family lists its widths in ascending powers of two.
  int widthRank = std::countr_zero(bits / 8);
  if (isa<FloatType>(type))
    return static_cast<DType>(static_cast<int>(DType::F16) + widthRank - 1);
  return static_cast<DType>(static_cast<int>(type.isUnsignedInteger() ? DType::U8 : DType::I8) +
                            widthRank);
}

ElementsAttr toAttribute(MLIRContext *context, const Array &array) {
  RankedTensorType type = tensorType(context, array.dtype(), array.shape());
  if (array.size() > kMaxDenseElements) {
    // The blob that lent the elements may be released before the new one.
    if (!array.ownsElements()) {
      Array copy(array.dtype(), array.shape());
      llvm::copy(array.bytes(), copy.bytes().begin());
      return toAttribute(context, copy);
    }
    auto keepAlive = [array](void *, size_t, size_t) {};
    return DenseResourceElementsAttr::get(
        type, "weights", AsmResourceBlob(array.bytes(), bytesOf(array.dtype()), keepAlive, false));
  }
  if (array.dtype() == DType::Bool)
    return DenseElementsAttr::get(type, ArrayRef<bool>(array.elements<bool>()));
  return DenseElementsAttr::getFromRawBuffer(type, array.bytes());
}

Array toArray(ElementsAttr attribute) {
  DType dtype = dtypeOf(attribute.getType());
  Ints shape = attribute.getShapedType().getShape();
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    ArrayRef<char> data = resource.getData();
    if (std::ssize(data) != product(shape) * bytesOf(dtype))
      return {dtype, shape};
    return {dtype, shape, {std::shared_ptr<char>(), const_cast<char *>(data.data())}};
  }
  auto dense = cast<DenseElementsAttr>(attribute);
  Array array(dtype, shape);
  if (dtype == DType::Bool) {
    llvm::copy(dense.getValues<bool>(), array.elements<bool>().begin());
    return array;
  }
  // A splat stores one element.
  ArrayRef<char> data = dense.getRawData();
  for (size_t offset = 0; offset < array.bytes().size(); offset += data.size())
    std::memcpy(array.bytes().data() + offset, data.data(), data.size());
  return array;
}

void releaseElements(ElementsAttr attribute) {
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute))
    resource.getRawHandle().getResource()->setBlob(AsmResourceBlob());
}

} // namespace ingot
