// ONNX's element types and declared shapes, in ingot's terms.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_TYPES_H
#define INGOT_COMPILER_FRONTENDS_ONNX_TYPES_H

#include "compiler/frontends/PartialType.h"

namespace ingot::onnx {

namespace proto {
class TypeProto;
} // namespace proto

/// Nothing for a type that ingot does not compute with.
std::optional<DType> toDType(int64_t elementType);
int32_t toElementType(DType dtype);
/// "float32", "string" and so on.
std::string nameOfElementType(int64_t elementType);

/// Integers of fewer than eight bits. A file packs them, and ingot holds each in a byte.
struct PackedType {
  DType dtype;
  int64_t bits;
};
std::optional<PackedType> toPackedType(int64_t elementType);

/// The name of an axis becomes a word, so that `--size` and C can spell it.
PartialType toPartialType(const proto::TypeProto &type);

} // namespace ingot::onnx

#endif
