// The types of a tensor's elements. All that is known of them comes from the table in DTypes.def.

#ifndef INGOT_DIALECT_DTYPE_H
#define INGOT_DIALECT_DTYPE_H

#include "dialect/BFloat16.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/ErrorHandling.h"

#include <array>
#include <cstdint>

namespace ingot {

enum class DType : uint8_t {
#define INGOT_DTYPE(id, ...) id,
#include "dialect/DTypes.def"
};

enum class NumberKind : uint8_t { Boolean, Signed, Unsigned, Float };

struct DTypeTraits {
  DType dtype;
  llvm::StringLiteral name;
  NumberKind kind;
  int64_t bytes;
  llvm::StringLiteral cType;
};

inline constexpr std::array kDTypes = {
#define INGOT_DTYPE(id, name, kind, storage, cType, ...)                                           \
  DTypeTraits{DType::id, name, NumberKind::kind, sizeof(storage), cType},
#include "dialect/DTypes.def"
};

constexpr const DTypeTraits &traitsOf(DType dtype) { return kDTypes[static_cast<size_t>(dtype)]; }

/// NumPy's name for the type, such as "float32".
constexpr llvm::StringRef nameOf(DType dtype) { return traitsOf(dtype).name; }
/// The size of an element in memory. A boolean is a byte that holds 0 or 1.
constexpr int64_t bytesOf(DType dtype) { return traitsOf(dtype).bytes; }
/// What a generated header calls it.
constexpr llvm::StringRef cTypeOf(DType dtype) { return traitsOf(dtype).cType; }

constexpr bool isFloat(DType dtype) { return traitsOf(dtype).kind == NumberKind::Float; }
constexpr bool isSigned(DType dtype) { return traitsOf(dtype).kind == NumberKind::Signed; }
constexpr bool isUnsigned(DType dtype) { return traitsOf(dtype).kind == NumberKind::Unsigned; }
constexpr bool isInteger(DType dtype) { return isSigned(dtype) || isUnsigned(dtype); }
/// Whether it is a float that is only stored so, and computed and summed in float32.
constexpr bool isNarrowFloat(DType dtype) {
  return isFloat(dtype) && bytesOf(dtype) < bytesOf(DType::F32);
}

/// Calls `visit` with a zero of the C++ type that stores `dtype`.
template <typename Visitor>
decltype(auto) withElementType(DType dtype, Visitor &&visit) {
  switch (dtype) {
#define INGOT_DTYPE(id, name, kind, storage, ...)                                                  \
  case DType::id:                                                                                  \
    return visit(static_cast<storage>(0));
#include "dialect/DTypes.def"
  }
  llvm_unreachable("unknown element type");
}

} // namespace ingot

#endif
