#include "dialect/Types.h"

#include "dialect/Ops.h"
#include "dialect/Strided.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/TypeUtilities.h"

#include <cstring>

using namespace mlir;

namespace ingot {

/// Larger constants would crowd a dump, and a dense attribute is never freed.
constexpr int64_t kMaxDenseElements = 64;

static unsigned bitsOf(DType dtype) { return dtype == DType::Bool ? 1 : bytesOf(dtype) * 8; }

template <typename Class>
static Type getType(MLIRContext *context, DType dtype) {
  if constexpr (std::is_same_v<Class, IntegerType>)
    return IntegerType::get(context, bitsOf(dtype),
                            isUnsigned(dtype) ? IntegerType::Unsigned : IntegerType::Signless);
  else
    return Class::get(context);
}

template <typename Class>
static bool isType(Type type, DType dtype) {
  if constexpr (std::is_same_v<Class, IntegerType>)
    return isUnsigned(dtype) ? type.isUnsignedInteger(bitsOf(dtype))
                             : type.isSignlessInteger(bitsOf(dtype));
  else
    return isa<Class>(type);
}

Type elementType(MLIRContext *context, DType dtype) {
#define INGOT_DTYPE(id, name, kind, storage, cType, runtimeType, Class)                            \
  if (dtype == DType::id)                                                                          \
    return getType<Class>(context, dtype);
#include "dialect/DTypes.def"
  llvm_unreachable("unknown element type");
}

static IntVector withOpenSizes(Dims shape) {
  return llvm::map_to_vector<6>(
      shape, [](const Dim &size) { return size.isFixed() ? size.value() : ShapedType::kDynamic; });
}

RankedTensorType tensorType(MLIRContext *context, DType dtype, Dims shape) {
  Attribute encoding = areFixed(shape) ? nullptr : toSizesAttr(context, shape);
  return RankedTensorType::get(withOpenSizes(shape), elementType(context, dtype), encoding);
}

bool isTensorType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !findDType(tensor.getElementType()))
    return false;
  if (tensor.hasStaticShape())
    return !tensor.getEncoding();
  auto sizes = dyn_cast_if_present<SizesAttr>(tensor.getEncoding());
  return sizes && tensor.getShape() == Ints(withOpenSizes(sizes.getSizes())) &&
         llvm::all_of(sizes.getSizes(), [](const Dim &size) { return always(size >= 0); });
}

namespace {
/// A type holds its fixed sizes as integers, so their `Dim`s need a place beside it.
struct KnownShape : StorageUniquer::BaseStorage {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(KnownShape)
  using KeyTy = Type;

  explicit KnownShape(Type type) : type(type) {
    auto shaped = cast<ShapedType>(type);
    shape = shaped.hasStaticShape() ? toShape(shaped.getShape())
                                    : fromSizesAttr(cast<RankedTensorType>(type).getEncoding());
    // It must be fit for the size of an axis, though a few products have no proof of their sign.
    size = maximum(product(shape), 0);
  }
  static KnownShape *construct(StorageUniquer::StorageAllocator &allocator, Type type) {
    return new (allocator.allocate<KnownShape>()) KnownShape(type);
  }
  static const KnownShape &of(Type type) {
    return *type.getContext()->getTypeUniquer().get<KnownShape>({}, TypeID::get<KnownShape>(),
                                                                type);
  }
  bool operator==(Type other) const { return type == other; }

  Type type;
  Shape shape;
  Dim size;
};
} // namespace

void registerShapes(MLIRContext *context) {
  context->getTypeUniquer().registerParametricStorageType<KnownShape>();
}

Dims shapeOf(Type type) { return KnownShape::of(type).shape; }
const Dim &sizeOf(Type type) { return KnownShape::of(type).size; }

Ints fixedShapeOf(Value value) {
  assert(hasFixedShape(value));
  return cast<ShapedType>(value.getType()).getShape();
}

Attribute toSizesAttr(MLIRContext *context, Dims sizes) {
  if (areFixed(sizes))
    return DenseI64ArrayAttr::get(context, valuesOf(sizes));
  return SizesAttr::get(context, Shape(sizes));
}

Attribute toSizeAttr(MLIRContext *context, const Dim &size) {
  if (size.isFixed())
    return IntegerAttr::get(IntegerType::get(context, 64), size.value());
  return toSizesAttr(context, size);
}

Shape fromSizesAttr(Attribute attribute) {
  if (auto numbers = dyn_cast<DenseI64ArrayAttr>(attribute))
    return toShape(numbers.asArrayRef());
  return Shape(cast<SizesAttr>(attribute).getSizes());
}

Dim fromSizeAttr(Attribute attribute) {
  auto number = dyn_cast<IntegerAttr>(attribute);
  return number ? Dim(number.getInt()) : fromSizesAttr(attribute).front();
}

std::optional<DType> findDType(Type element) {
#define INGOT_DTYPE(id, name, kind, storage, cType, runtimeType, Class)                            \
  if (isType<Class>(element, DType::id))                                                           \
    return DType::id;
#include "dialect/DTypes.def"
  return std::nullopt;
}

DType dtypeOf(Type type) {
  if (std::optional<DType> dtype = findDType(getElementTypeOrSelf(type)))
    return *dtype;
  llvm::reportFatalInternalError("not a type of elements");
}

const llvm::fltSemantics &semanticsOf(MLIRContext *context, DType dtype) {
  return cast<FloatType>(elementType(context, dtype)).getFloatSemantics();
}

ElementsAttr toAttribute(MLIRContext *context, const Array &array) {
  RankedTensorType type = tensorType(context, array.dtype(), toShape(array.shape()));
  if (array.size() > kMaxDenseElements) {
    // The blob that lent the elements may be released before the new one.
    if (!array.ownsElements())
      return toAttribute(context, copyOf(array));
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
    if (!resource.getRawHandle().getBlob())
      return {dtype, shape};
    ArrayRef<char> data = resource.getData();
    if (std::ssize(data) != product(shape) * bytesOf(dtype))
      llvm::reportFatalInternalError("a weight was read after it had been released");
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
