// What the TensorArray and TensorList ops are made of.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_LISTNODE_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_IMPORT_LISTNODE_H

#include "compiler/frontends/tensorflow/import/ListLayout.h"
#include "compiler/frontends/tensorflow/import/Names.h"

namespace ingot {

/// A node that works on lists. Like the builder, it reports the first error and then goes on with
/// harmless values.
class ListNode {
public:
  /// What a node says of the elements' shape, with -1 for a size that it does not know.
  using Hint = std::optional<Shape>;

  ListNode(const proto::NodeDef &def, llvm::ArrayRef<Output> inputs, Builder &builder,
           NodeContext &context)
      : def(def), inputs(inputs), builder(builder), context(context) {}

  const proto::AttrValue &attribute(llvm::StringRef name) const { return attributeOf(def, name); }
  Tensor tensor(int64_t index) { return context.input(index); }
  List list(int64_t index);
  /// The one element of an integer tensor, if it follows from constants and sizes.
  std::optional<Dim> findSize(Tensor tensor);
  /// The same, but one that depends on data becomes a new size.
  Dim toSize(Tensor tensor);
  Hint shapeInput(int64_t index);
  Hint shapeAttribute(llvm::StringRef name) const;

  List create(const Dim &capacity, Hint elementShape);
  List fromRows(Tensor rows);
  Tensor length(const List &list) { return lengthOf(builder, list); }
  /// The length, in a form that shows what room a size that is made of it needs.
  Tensor boundedLength(const List &list);
  List resize(List list, const Dim &capacity);

  Tensor get(const List &list, Tensor index, const Hint &hint);
  List set(List list, Tensor index, Tensor element);
  Tensor gatherRows(const List &list, Tensor indices, const Hint &hint);
  List scatterRows(List list, Tensor indices, Tensor rows);
  List push(List list, Tensor element);
  Outputs pop(List list, const Hint &hint);

  // In ListStacking.cpp.
  Tensor stack(const List &list, const Hint &hint);
  Outputs concatenate(const List &list);
  List split(Tensor joined, Tensor lengths);

  const proto::NodeDef &def;
  llvm::ArrayRef<Output> inputs;
  Builder &builder;

private:
  /// The elements, for reading. `hint` may tell their shape if nothing was written yet.
  Tensor contents(const List &list, const Hint &hint);
  /// The one shape of the elements with these rows of `List::sizes`. The axes before `firstAxis`
  /// may differ, and get their room.
  Shape commonShape(const List &list, Tensor sizes, const Hint &hint, int64_t firstAxis = 0);
  /// The number of elements, as the first size of a result.
  Dim count(const List &list);
  Outputs concatenateRagged(const List &list);

  /// Makes room for `indices` in a list that grows, and for elements of `elementShape`.
  List prepareWrite(List list, Tensor indices, DType dtype, Dims elementShape);
  void checkIndices(const List &list, Tensor indices);
  void makeRoom(List &list, Tensor indices);
  /// The position of a row in `elements`, for `dynamicSlice` and `updateSlice`.
  Tensors positionOf(Tensor index, Tensor elements);
  /// Whether `indices` is known to be 0, 1, 2 and so on.
  bool countsUp(Tensor indices);
  /// The same, through all of the list.
  bool coversInOrder(const List &list, Tensor indices);

  NodeContext &context;
};

} // namespace ingot

#endif
