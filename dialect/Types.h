// Between MLIR's types and attributes and the compiler's element types and arrays.

#ifndef INGOT_DIALECT_TYPES_H
#define INGOT_DIALECT_TYPES_H

#include "dialect/Array.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Value.h"

namespace ingot {

mlir::Type elementType(mlir::MLIRContext *context, DType dtype);
/// With sizes that are not fixed it is `tensor<?x8xf32, #ingot.sizes<"length<1..512>, 8">>`.
mlir::RankedTensorType tensorType(mlir::MLIRContext *context, DType dtype, Dims shape);
/// Whether `tensorType` could have given it.
bool isTensorType(mlir::Type type);

/// The digits and the range of a float.
const llvm::fltSemantics &semanticsOf(mlir::MLIRContext *context, DType dtype);

/// Nothing for a type that no tensor has elements of.
std::optional<DType> findDType(mlir::Type element);
/// The element type of a tensor or buffer type, or of an element type itself.
DType dtypeOf(mlir::Type type);
inline DType dtypeOf(mlir::Value value) { return dtypeOf(value.getType()); }

/// Of a tensor or a buffer. They live as long as the context.
Dims shapeOf(mlir::Type type);
const Dim &sizeOf(mlir::Type type);
inline Dims shapeOf(mlir::Value value) { return shapeOf(value.getType()); }
inline Dim sizeOf(mlir::Value value) { return sizeOf(value.getType()); }
inline Dim bytesOf(mlir::Value value) { return sizeOf(value) * bytesOf(dtypeOf(value)); }
inline int64_t rankOf(mlir::Value value) {
  return mlir::cast<mlir::ShapedType>(value.getType()).getRank();
}
inline bool hasFixedShape(mlir::Value value) {
  return mlir::cast<mlir::ShapedType>(value.getType()).hasStaticShape();
}
/// The shape must be fixed.
Ints fixedShapeOf(mlir::Value value);

/// Sizes as an attribute: plain integers if they are fixed, and else `#ingot.sizes`.
mlir::Attribute toSizesAttr(mlir::MLIRContext *context, Dims sizes);
mlir::Attribute toSizeAttr(mlir::MLIRContext *context, const Dim &size);
Shape fromSizesAttr(mlir::Attribute attribute);
Dim fromSizeAttr(mlir::Attribute attribute);

/// Gives the context the table in which `shapeOf` keeps its results.
void registerShapes(mlir::MLIRContext *context);

/// A large array becomes a resource blob that shares its elements.
mlir::ElementsAttr toAttribute(mlir::MLIRContext *context, const Array &array);
/// The array shares a blob's elements, and is valid until `releaseElements`; after that, reading
/// the blob is a fatal error. One that was never there, because `ingot-opt` read a dump that left
/// it out, reads as zeros.
Array toArray(mlir::ElementsAttr attribute);
/// Frees the elements of a blob that nothing uses any more.
void releaseElements(mlir::ElementsAttr attribute);

} // namespace ingot

#endif
