#include "compiler/frontends/onnx/Tensors.h"

#include "compiler/files/CompanionFile.h"
#include "compiler/files/Diagnostics.h"
#include "compiler/files/Elements.h"
#include "compiler/frontends/onnx/Types.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace ingot::onnx {

namespace fs = sys::fs;

static bool isExternal(const proto::TensorProto &tensor) { return tensor.data_location() == 1; }

static Expected<std::string> findDataFile(StringRef location, StringRef modelPath) {
  std::optional<std::string> file = findCompanionFile(modelPath, location);
  if (!file)
    return makeError("its data is in '" + location + "', which is outside the model's folder");
  if (!fs::is_regular_file(*file))
    return makeError("its data is in '" + *file + "', which is missing; copy that too");
  return *file;
}

/// With no length in the tensor, `usualLength` bytes, or without that the rest of the file.
static Expected<std::unique_ptr<MemoryBuffer>>
readExternalData(const proto::TensorProto &tensor, StringRef modelPath,
                 std::optional<uint64_t> usualLength) {
  StringRef location;
  uint64_t offset = 0, fileSize = 0;
  std::optional<uint64_t> length = usualLength;
  for (const proto::TensorProto::Entry &entry : tensor.external_data()) {
    StringRef value = entry.value();
    if (entry.key() == "location")
      location = value;
    else if ((entry.key() == "offset" && value.getAsInteger(10, offset)) ||
             (entry.key() == "length" && value.getAsInteger(10, length.emplace())))
      return makeError("the " + entry.key() + " of its external data is no number: '" + value +
                       "'");
  }
  Expected<std::string> file = findDataFile(location, modelPath);
  if (!file)
    return file.takeError();
  std::error_code code = fs::file_size(*file, fileSize);
  if (!code && (offset > fileSize || length.value_or(0) > fileSize - offset))
    return makeError("its data runs past the end of '" + location + "', which has " +
                     Twine(fileSize) + " bytes; copy or export that file again");
  auto bytes =
      code ? code : MemoryBuffer::getFileSlice(*file, length.value_or(fileSize - offset), offset);
  if (!bytes)
    return makeError("its data is in '" + location + "': " + bytes.getError().message());
  return std::move(*bytes);
}

static Expected<Array> fromBytes(DType dtype, Ints shape, StringRef bytes,
                                 MemoryBuffer *file = nullptr) {
  int64_t needed = product(shape) * bytesOf(dtype);
  if (std::ssize(bytes) != needed)
    return makeError("it has " + Twine(bytes.size()) + " bytes, but " + describeType(dtype, shape) +
                     " takes " + Twine(needed));
  return decodeElements(dtype, shape, bytes, file);
}

/// A list's numbers may be wider than the elements, whose bits are then the low ones.
template <typename Number>
static Expected<Array> fromList(DType dtype, Ints shape,
                                const google::protobuf::RepeatedField<Number> &numbers) {
  if (numbers.size() != product(shape))
    return makeError("it has " + Twine(numbers.size()) + " elements, but its shape is " +
                     toString(shape));
  std::string bytes;
  for (const Number &number : numbers)
    bytes.append(reinterpret_cast<const char *>(&number), bytesOf(dtype));
  return decodeElements(dtype, shape, bytes);
}

static PartialType typeOf(int64_t elementType,
                          const google::protobuf::RepeatedField<int64_t> &dims) {
  PartialType type{toDType(elementType), Shape(dims.begin(), dims.end())};
  if (!type.dtype)
    type.otherType = nameOfElementType(elementType);
  if (findShapeProblem(*type.shape))
    type.shape.reset();
  return type;
}

PartialType typeOf(const proto::TensorProto &tensor) {
  return typeOf(tensor.data_type(), tensor.dims());
}

PartialType typeOf(const proto::SparseTensorProto &tensor) {
  return typeOf(tensor.values().data_type(), tensor.dims());
}

/// How many bytes its elements take in the file, if its type and shape are valid.
static std::optional<int64_t> lengthOf(const proto::TensorProto &tensor) {
  PartialType type = typeOf(tensor);
  std::optional<PackedType> packed = toPackedType(tensor.data_type());
  if (!type.shape || !(type.dtype || packed))
    return std::nullopt;
  int64_t count = product(valuesOf(*type.shape));
  return packed ? divideCeilSigned(count, 8 / packed->bits) : count * bytesOf(*type.dtype);
}

static Expected<Array> readElements(const proto::TensorProto &tensor, DType dtype, Ints shape,
                                    StringRef modelPath) {
  if (isExternal(tensor)) {
    auto data = readExternalData(tensor, modelPath, lengthOf(tensor));
    return data ? fromBytes(dtype, shape, (*data)->getBuffer(), data->get()) : data.takeError();
  }
  if (tensor.has_raw_data())
    return fromBytes(dtype, shape, tensor.raw_data());
  switch (dtype) {
  case DType::F32:
    return fromList(dtype, shape, tensor.float_data());
  case DType::F64:
    return fromList(dtype, shape, tensor.double_data());
  case DType::I64:
    return fromList(dtype, shape, tensor.int64_data());
  case DType::U32:
  case DType::U64:
    return fromList(dtype, shape, tensor.uint64_data());
  default:
    return fromList(dtype, shape, tensor.int32_data());
  }
}

Expected<Array> toArray(const proto::TensorProto &tensor, StringRef modelPath) {
  std::optional<PackedType> packed = toPackedType(tensor.data_type());
  std::optional<DType> dtype = toDType(tensor.data_type());
  if (!dtype && !packed)
    return makeError("its type is " + nameOfElementType(tensor.data_type()) +
                     ", which is not supported");
  IntVector shape(tensor.dims().begin(), tensor.dims().end());
  if (std::optional<std::string> problem = findShapeProblem(shape))
    return makeError("it " + *problem);
  if (!packed)
    return readElements(tensor, *dtype, shape, modelPath);
  Expected<Array> bytes = readElements(tensor, DType::U8, lengthOf(tensor).value_or(0), modelPath);
  if (!bytes)
    return bytes;
  return unpackElements(packed->dtype, shape, rawBytes(*bytes), packed->bits);
}

Expected<Array> toArray(const proto::SparseTensorProto &tensor, StringRef modelPath) {
  // A few bytes of a file must not be able to ask for all of the memory.
  constexpr int64_t kMaxDenseBytes = int64_t{1} << 31;
  Expected<Array> values = toArray(tensor.values(), modelPath);
  if (!values)
    return values;
  Expected<Array> indices = toArray(tensor.indices(), modelPath);
  if (!indices)
    return indices;
  IntVector shape(tensor.dims().begin(), tensor.dims().end());
  int64_t width = bytesOf(values->dtype());
  if (findShapeProblem(shape) || product(shape) * width > kMaxDenseBytes)
    return makeError("it is sparse, and cannot be made dense in the shape " + toString(shape));
  // Each value has a row of coordinates, or one position in row-major order.
  IntVector limits = indices->rank() == 2 ? shape : IntVector{product(shape)};
  if (!isInteger(indices->dtype()) || indices->size() != values->size() * std::ssize(limits))
    return makeError("it is sparse, and its indices do not match its values");

  Array dense(values->dtype(), shape);
  for (int64_t element = 0, next = 0; element < values->size(); ++element) {
    int64_t position = 0;
    for (int64_t limit : limits) {
      int64_t index = indices->intAt(next++);
      if (index < 0 || index >= limit)
        return makeError("it is sparse, and has an index outside " + toString(shape));
      position = position * limit + index;
    }
    copy(values->bytes().slice(element * width, width), &dense.bytes()[position * width]);
  }
  return dense;
}

Error embedData(proto::TensorProto &tensor, StringRef modelPath) {
  if (!isExternal(tensor))
    return Error::success();
  auto data = readExternalData(tensor, modelPath, lengthOf(tensor));
  if (!data)
    return inFile(modelPath, data.takeError(), "'" + tensor.name() + "' cannot be read: ");
  tensor.set_raw_data((*data)->getBuffer().str());
  tensor.clear_external_data();
  tensor.clear_data_location();
  return Error::success();
}

proto::TensorProto toTensorProto(StringRef name, const Array &array) {
  proto::TensorProto tensor;
  tensor.set_name(name.str());
  tensor.set_data_type(toElementType(array.dtype()));
  tensor.mutable_dims()->Add(array.shape().begin(), array.shape().end());
  tensor.set_raw_data(rawBytes(array).str());
  return tensor;
}

} // namespace ingot::onnx
