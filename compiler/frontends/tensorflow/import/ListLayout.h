// How a list is stored. Where two lists meet, after a conditional or around a loop, both get a
// layout that holds either.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_LISTLAYOUT_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_LISTLAYOUT_H

#include "compiler/frontends/tensorflow/import/Output.h"

namespace ingot {

/// The types of a list's parts.
struct ListLayout {
  Dim capacity;
  bool hasLength = false;
  /// The shape of a row of `List::elements`, if there are any.
  std::optional<Shape> room{};
  uint32_t raggedAxes = 0;

  static ListLayout of(const List &list);
  /// The least layout that holds both. Of rows with different ranks, it has the first's.
  ListLayout operator|(const ListLayout &other) const;
  /// The least layout that holds this one and is valid just before `op`.
  ListLayout boundedBefore(mlir::Operation *op) const;
  bool operator==(const ListLayout &) const = default;
};

/// The same list in another layout. A smaller capacity cuts elements off.
List arrange(Builder &builder, List list, const ListLayout &layout);
/// Drops what is known of a list in terms of sizes that `op` defines.
void forgetSizesInside(mlir::Operation *op, List &list);

/// The list's elements, which are zeros of `elementShape` if it has none yet.
Tensor elementsOf(Builder &builder, const List &list, Dims elementShape);
Tensor lengthOf(Builder &builder, const List &list);
/// `List::sizes` for `count` elements of one shape.
Tensor sizeRows(Builder &builder, const Dim &count, Dims elementShape);

inline Shape withRows(const Dim &count, Dims elementShape) {
  Shape shape = {count};
  llvm::append_range(shape, elementShape);
  return shape;
}

} // namespace ingot

#endif
