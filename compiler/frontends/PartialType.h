// A tensor's type as far as a file or a user tells it.

#ifndef INGOT_COMPILER_FRONTENDS_PARTIALTYPE_H
#define INGOT_COMPILER_FRONTENDS_PARTIALTYPE_H

#include "dialect/Array.h"

#include <optional>
#include <string>
#include <vector>

namespace ingot {

struct PartialType {
  std::optional<DType> dtype;
  /// Nothing if even the rank is unknown. An open size is -1.
  std::optional<Shape> shape;
  /// Stands in for `dtype` if that is one that ingot does not compute with, such as "string".
  std::string otherType;
  /// For a format that names open sizes: a name for each axis, of which any may be empty.
  std::vector<std::string> sizeNames;

  std::string elementName() const { return dtype ? nameOf(*dtype).str() : otherType; }
  /// "float32[?,784]", or as much of that as there is.
  std::string str() const { return elementName() + (shape ? toString(*shape) : ""); }
};

inline bool isOpen(const Dim &size) { return size.isFixed() && size.value() < 0; }

/// A formula counts as known.
inline bool isFullyKnown(const std::optional<Shape> &shape) {
  return shape && llvm::none_of(*shape, isOpen);
}

/// Whether `shape` has every size that `pattern` knows, as the same formula.
inline bool matches(const std::optional<Shape> &pattern, Dims shape) {
  return !pattern || llvm::equal(*pattern, shape, [](const Dim &known, const Dim &size) {
    return isOpen(known) || known == size;
  });
}
inline bool matches(const std::optional<Shape> &pattern, Ints shape) {
  return matches(pattern, toShape(shape));
}

/// A name for each open axis, to suggest: the model's own, or else a usual one. Others get none.
std::vector<std::string> nameOpenSizes(const PartialType &type);

} // namespace ingot

#endif
