#include "compiler/frontends/tflite/Tensors.h"

#include "compiler/files/Diagnostics.h"
#include "compiler/files/Elements.h"
#include "compiler/frontends/tflite/Sparsity.h"

using llvm::Twine;

namespace ingot::tflite {

using enum schema::TensorType;

std::optional<DType> dtypeOf(const FileTensor &tensor) {
  switch (tensor.stored->type()) {
  case BOOL:
    return DType::Bool;
  case INT2:
  case INT4:
  case INT8:
    return DType::I8;
  case INT16:
    return DType::I16;
  case INT32:
    return DType::I32;
  case INT64:
    return DType::I64;
  case UINT4:
  case UINT8:
    return DType::U8;
  case UINT16:
    return DType::U16;
  case UINT32:
    return DType::U32;
  case UINT64:
    return DType::U64;
  case FLOAT16:
    return DType::F16;
  case BFLOAT16:
    return DType::BF16;
  case FLOAT32:
    return DType::F32;
  case FLOAT64:
    return DType::F64;
  default:
    return std::nullopt;
  }
}

std::optional<DType> partTypeOf(const FileTensor &tensor) {
  if (tensor.stored->type() == COMPLEX64)
    return DType::F32;
  return tensor.stored->type() == COMPLEX128 ? std::optional(DType::F64) : std::nullopt;
}

PartialType declaredTypeOf(const FileTensor &tensor) {
  IntVector shape = storedShapeOf(tensor);
  for (auto [size, signature] : llvm::zip(shape, numbersOf(tensor.stored->shape_signature())))
    size = signature < 0 && tensor.isComputed ? -1 : size;
  PartialType type = {dtypeOf(tensor), toShape(shape)};
  if (!type.dtype) {
    llvm::StringRef name = schema::EnumNameTensorType(tensor.stored->type());
    type.otherType = name.empty() ? "unknown" : name.lower();
  }
  return type;
}

int64_t bitsOf(const FileTensor &tensor) {
  schema::TensorType type = tensor.stored->type();
  if (type == INT2)
    return 2;
  return type == INT4 || type == UINT4 ? 4 : 8 * bytesOf(dtypeOf(tensor).value_or(DType::U8));
}

static llvm::Expected<Array> initialState(const FileTensor &tensor, DType dtype, Ints shape) {
  // The file's size does not limit that of its state.
  constexpr int64_t kMaxStateElements = 1 << 26;
  if (product(shape) > kMaxStateElements)
    return makeError("it is too large for state");
  const schema::QuantizationParameters *quantization = tensor.stored->quantization();
  if (!quantization || sizeOf(quantization->zero_point()) != 1 || !isInteger(dtype))
    return Array(dtype, shape);
  int64_t zero = numbersOf(quantization->zero_point()).front();
  return Array::fromInts(dtype, shape, IntVector(product(shape), zero));
}

llvm::Expected<Array> readTensor(const FileTensor &tensor) {
  IntVector shape = storedShapeOf(tensor);
  std::optional<DType> part = partTypeOf(tensor), dtype = part ? part : dtypeOf(tensor);
  if (!dtype)
    return makeError("ingot does not compute with " + declaredTypeOf(tensor).otherType);
  if (tensor.stored->external_buffer() != 0)
    return makeError("its value is in another file; convert the model with its weights in it");
  if (part)
    shape.push_back(2);
  if (std::optional<std::string> problem = findShapeProblem(shape))
    return makeError("it " + *problem);
  if (tensor.isState())
    return initialState(tensor, *dtype, shape);

  const schema::SparsityParameters *sparsity = tensor.stored->sparsity();
  int64_t bits = part ? 8 * bytesOf(*part) : bitsOf(tensor), size = std::ssize(tensor.data);
  IntVector listed = sparsity ? IntVector{size * 8 / bits} : shape;
  int64_t needed = llvm::divideCeil(product(listed) * bits, 8);
  if (size < needed)
    return makeError(size == 0 ? "nothing computes it, and the file has no value for it"
                               : (Twine(describeType(*dtype, shape)) + " needs " + Twine(needed) +
                                  " bytes, but it has " + Twine(size))
                                     .str());
  Array values = bits < 8
                     ? unpackElements(*dtype, listed, tensor.data, bits)
                     : decodeElements(*dtype, listed, tensor.data.take_front(needed), tensor.file);
  return sparsity ? densify(values, *sparsity, shape) : values;
}

} // namespace ingot::tflite
