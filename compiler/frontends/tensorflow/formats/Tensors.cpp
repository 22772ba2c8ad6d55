// Between TensorFlow's types, shapes and tensors and the compiler's.

#include "compiler/files/Elements.h"
#include "compiler/frontends/tensorflow/formats/Readers.h"

#include "llvm/Support/FormatVariadic.h"

#include <array>

namespace ingot {

/// The most that a short list may be spread over. A library could not hold twice as much.
constexpr int64_t kMaxExpandedBytes = int64_t{1} << 30;
constexpr int kReferenceOffset = proto::DT_FLOAT_REF - proto::DT_FLOAT;

/// A compiler type's first entry is the one that it is written as.
static constexpr auto kTypes = std::to_array<std::pair<proto::DataType, DType>>({
    {proto::DT_BOOL, DType::Bool},
    {proto::DT_INT8, DType::I8},
    {proto::DT_INT16, DType::I16},
    {proto::DT_INT32, DType::I32},
    {proto::DT_INT64, DType::I64},
    {proto::DT_UINT8, DType::U8},
    {proto::DT_UINT16, DType::U16},
    {proto::DT_UINT32, DType::U32},
    {proto::DT_UINT64, DType::U64},
    {proto::DT_HALF, DType::F16},
    {proto::DT_BFLOAT16, DType::BF16},
    {proto::DT_FLOAT, DType::F32},
    {proto::DT_DOUBLE, DType::F64},
    {proto::DT_QINT8, DType::I8},
    {proto::DT_QINT16, DType::I16},
    {proto::DT_QINT32, DType::I32},
    {proto::DT_QUINT8, DType::U8},
    {proto::DT_QUINT16, DType::U16},
});

static proto::DataType dereference(proto::DataType type) {
  return type > kReferenceOffset ? static_cast<proto::DataType>(type - kReferenceOffset) : type;
}

std::optional<DType> toDType(proto::DataType type) {
  for (auto [theirs, ours] : kTypes)
    if (theirs == dereference(type))
      return ours;
  return std::nullopt;
}

proto::DataType toDataType(DType dtype) {
  return llvm::find_if(kTypes, [&](auto entry) { return entry.second == dtype; })->first;
}

std::string describeType(proto::DataType type) {
  if (std::optional<DType> dtype = toDType(type))
    return nameOf(*dtype).str();
  llvm::StringRef name = proto::DataType_Name(dereference(type));
  return name.consume_front("DT_") ? name.lower() : "type " + std::to_string(type);
}

std::optional<IntVector> toInts(const proto::TensorShapeProto &shape) {
  if (shape.unknown_rank())
    return std::nullopt;
  return IntVector(llvm::map_range(shape.dim(), [](const auto &dim) { return dim.size(); }));
}

std::optional<Shape> toSizes(const proto::TensorShapeProto &shape) {
  std::optional<IntVector> sizes = toInts(shape);
  return sizes ? std::optional(toShape(*sizes)) : std::nullopt;
}

proto::TensorShapeProto toShapeProto(Ints sizes) {
  proto::TensorShapeProto shape;
  for (int64_t size : sizes)
    shape.add_dim()->set_size(size);
  return shape;
}

static bool isComplex(const proto::TensorProto &tensor) {
  return tensor.dtype() == proto::DT_COMPLEX64 || tensor.dtype() == proto::DT_COMPLEX128;
}

static std::optional<DType> storedType(const proto::TensorProto &tensor) {
  if (isComplex(tensor))
    return tensor.dtype() == proto::DT_COMPLEX64 ? DType::F32 : DType::F64;
  return toDType(tensor.dtype());
}

static llvm::Expected<IntVector> storedShape(const proto::TensorProto &tensor) {
  std::optional<IntVector> shape = toInts(tensor.tensor_shape());
  if (!shape)
    return llvm::createStringError("has a tensor of unknown rank");
  if (isComplex(tensor))
    shape->push_back(2);
  if (std::optional<std::string> problem = findShapeProblem(*shape))
    return llvm::createStringError("has a tensor whose shape " + *problem);
  return *shape;
}

template <typename T>
constexpr bool kIsListedAsBits = llvm::is_one_of<T, _Float16, BFloat16>::value;

/// Calls `visit` with the list that holds elements of type T.
template <typename T, typename Visitor>
static auto withList(const proto::TensorProto &tensor, Visitor visit) {
  if constexpr (std::is_same_v<T, float>)
    return visit(isComplex(tensor) ? tensor.scomplex_val() : tensor.float_val());
  else if constexpr (std::is_same_v<T, double>)
    return visit(isComplex(tensor) ? tensor.dcomplex_val() : tensor.double_val());
  else if constexpr (kIsListedAsBits<T>)
    return visit(tensor.half_val());
  else if constexpr (std::is_same_v<T, bool>)
    return visit(tensor.bool_val());
  else if constexpr (std::is_same_v<T, int64_t>)
    return visit(tensor.int64_val());
  else if constexpr (std::is_same_v<T, uint64_t>)
    return visit(tensor.uint64_val());
  else if constexpr (std::is_same_v<T, uint32_t>)
    return visit(tensor.uint32_val());
  else
    return visit(tensor.int_val());
}

int countListed(const proto::TensorProto &tensor, DType dtype) {
  return withElementType(dtype, [&]<typename T>(T) {
    return withList<T>(tensor, [](const auto &list) { return list.size(); });
  });
}

/// As in TensorFlow: the last value repeats, no value means zeros, and spare values are dropped.
static Array expandList(const proto::TensorProto &tensor, DType dtype, Ints shape) {
  Array array(dtype, shape);
  size_t period = isComplex(tensor) ? 2 : 1;
  withElementType(dtype, [&]<typename T>(T) {
    llvm::MutableArrayRef<T> elements = array.elements<T>();
    withList<T>(tensor, [&](const auto &list) {
      for (auto [element, value] : llvm::zip(elements, list)) {
        if constexpr (kIsListedAsBits<T>)
          element = std::bit_cast<T>(static_cast<uint16_t>(value));
        else
          element = static_cast<T>(value);
      }
      if (auto listed = static_cast<size_t>(list.size()); listed >= period)
        for (size_t index = listed; index < elements.size(); ++index)
          elements[index] = elements[index - period];
    });
  });
  return array;
}

llvm::Expected<Array> toArray(const proto::TensorProto &tensor) {
  std::optional<DType> dtype = storedType(tensor);
  if (!dtype)
    return llvm::createStringError("has a tensor of " + describeType(tensor.dtype()) +
                                   ", a type that ingot does not compute with");
  llvm::Expected<IntVector> shape = storedShape(tensor);
  if (!shape)
    return shape.takeError();

  int64_t bytes = product(*shape) * bytesOf(*dtype);
  const std::string &content = tensor.tensor_content();
  if (content.empty() || bytes == 0) {
    if (bytes > kMaxExpandedBytes && countListed(tensor, *dtype) < product(*shape))
      return llvm::createStringError(
          llvm::formatv("has a tensor {0}{1} of {2} bytes, and the limit is {3}", nameOf(*dtype),
                        toString(*shape), bytes, kMaxExpandedBytes));
    return expandList(tensor, *dtype, *shape);
  }
  if (std::ssize(content) != bytes)
    return llvm::createStringError(
        llvm::formatv("has {0} bytes of tensor_content, but {1}{2} needs {3}", content.size(),
                      nameOf(*dtype), toString(*shape), bytes));
  return decodeElements(*dtype, *shape, content);
}

std::optional<Array> toSplat(const proto::TensorProto &tensor) {
  std::optional<DType> dtype = toDType(tensor.dtype());
  if (!dtype || !tensor.tensor_content().empty() || countListed(tensor, *dtype) > 1 ||
      !llvm::expectedToOptional(storedShape(tensor)))
    return std::nullopt;
  return expandList(tensor, *dtype, {});
}

proto::TensorProto toTensorProto(const Array &array) {
  proto::TensorProto tensor;
  tensor.set_dtype(toDataType(array.dtype()));
  *tensor.mutable_tensor_shape() = toShapeProto(array.shape());
  tensor.set_tensor_content(rawBytes(array).str());
  return tensor;
}

} // namespace ingot
