#include "compiler/frontends/onnx/Types.h"

#include "compiler/frontends/onnx/onnx.pb.h"

using llvm::StringLiteral;
using llvm::StringRef;

namespace ingot::onnx {

/// By ONNX's numbers. Those that ingot has go by the same names as its own.
constexpr std::array<StringLiteral, 27> kElementTypes = {
    "undefined",      "float32",  "uint8",        "int8",           "uint16",
    "int16",          "int32",    "int64",        "string",         "bool",
    "float16",        "float64",  "uint32",       "uint64",         "complex64",
    "complex128",     "bfloat16", "float8e4m3fn", "float8e4m3fnuz", "float8e5m2",
    "float8e5m2fnuz", "uint4",    "int4",         "float4e2m1",     "float8e8m0",
    "uint2",          "int2"};

std::string nameOfElementType(int64_t elementType) {
  return elementType >= 0 && elementType < std::ssize(kElementTypes)
             ? kElementTypes[elementType].str()
             : "number " + std::to_string(elementType);
}

std::optional<DType> toDType(int64_t elementType) {
  const auto *found =
      std::ranges::find(kDTypes, StringRef(nameOfElementType(elementType)), &DTypeTraits::name);
  return found == std::end(kDTypes) ? std::nullopt : std::optional(found->dtype);
}

int32_t toElementType(DType dtype) {
  return static_cast<int32_t>(llvm::find(kElementTypes, nameOf(dtype)) - kElementTypes.begin());
}

std::optional<PackedType> toPackedType(int64_t elementType) {
  std::string name = nameOfElementType(elementType);
  if (!llvm::is_contained({"int4", "uint4", "int2", "uint2"}, StringRef(name)))
    return std::nullopt;
  return PackedType{name.front() == 'u' ? DType::U8 : DType::I8, name.back() - '0'};
}

/// Empty for what exporters write where an axis has no name, since two of those need not be equal.
static std::string toSizeName(StringRef parameter) {
  if (parameter == "None" || llvm::none_of(parameter, llvm::isAlpha))
    return "";
  std::string name = llvm::isDigit(parameter.front()) ? "size_" : "";
  for (char letter : parameter)
    if (llvm::isAlnum(letter) || letter == '_')
      name += letter;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  return name;
}

PartialType toPartialType(const proto::TypeProto &type) {
  if (!type.has_tensor_type())
    return {.otherType = type.has_sequence_type()   ? "sequence"
                         : type.has_map_type()      ? "map"
                         : type.has_optional_type() ? "optional"
                                                    : ""};
  const proto::TypeProto::Tensor &tensor = type.tensor_type();
  PartialType result{toDType(tensor.elem_type())};
  if (!result.dtype && tensor.elem_type() != 0)
    result.otherType = nameOfElementType(tensor.elem_type());
  if (!tensor.has_shape())
    return result;
  result.shape.emplace();
  for (const proto::TensorShapeProto::Dimension &dim : tensor.shape().dim()) {
    result.shape->push_back(dim.has_dim_value() ? std::max<int64_t>(dim.dim_value(), -1) : -1);
    result.sizeNames.push_back(toSizeName(dim.dim_param()));
  }
  return result;
}

} // namespace ingot::onnx
