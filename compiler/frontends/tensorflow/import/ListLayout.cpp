#include "compiler/frontends/tensorflow/import/ListLayout.h"

using namespace mlir;

namespace ingot {

ListLayout ListLayout::of(const List &list) {
  ListLayout layout{list.capacity, static_cast<bool>(list.length), {}, list.raggedAxes};
  if (list.elements)
    layout.room = Shape(list.elements.shape().drop_front());
  return layout;
}

ListLayout ListLayout::operator|(const ListLayout &other) const {
  ListLayout both = room ? *this : other;
  both.capacity = larger(capacity, other.capacity);
  both.hasLength = hasLength || other.hasLength || capacity != other.capacity;
  if (!room || !other.room || room->size() != other.room->size())
    return both;
  both.raggedAxes |= other.raggedAxes;
  for (auto [axis, size, otherSize] : llvm::enumerate(*both.room, *other.room)) {
    both.raggedAxes |= size == otherSize ? 0 : 1U << axis;
    size = larger(size, otherSize);
  }
  return both;
}

ListLayout ListLayout::boundedBefore(Operation *op) const {
  ListLayout bounded = *this;
  bounded.capacity = boundBefore(op, capacity);
  bounded.hasLength |= bounded.capacity != capacity;
  for (size_t axis = 0; room && axis < room->size(); ++axis) {
    (*bounded.room)[axis] = boundBefore(op, (*room)[axis]);
    bounded.raggedAxes |= (*bounded.room)[axis] == (*room)[axis] ? 0 : 1U << axis;
  }
  return bounded;
}

/// Cuts each axis, or pads it with zeros.
static Tensor resized(Tensor x, Dims shape) {
  Shape missing;
  for (auto [size, wanted] : llvm::zip(x.shape(), shape))
    missing.push_back(wanted - size);
  return x.rank() == std::ssize(shape) ? pad(x, 0.0, Shape(shape.size(), 0), missing) : x;
}

List arrange(Builder &builder, List list, const ListLayout &layout) {
  if (layout.hasLength)
    list.length = lengthOf(builder, list);
  if (layout.room) {
    bool isBlank = !list.elements && !list.carryElements;
    Tensor elements = elementsOf(builder, list, *layout.room);
    if (builder.failed())
      return list;
    Shape table = {layout.capacity, elements.rank() - 1};
    if (list.sizes)
      list.sizes = resized(list.sizes, table);
    else if (layout.raggedAxes != 0)
      list.sizes =
          isBlank ? builder.full(DType::I32, table, 0)
                  : resized(sizeRows(builder, list.capacity, elements.shape().drop_front()), table);
    list.elements = resized(elements, withRows(layout.capacity, *layout.room));
    list.raggedAxes |= layout.raggedAxes;
  }
  list.capacity = layout.capacity;
  return list;
}

void forgetSizesInside(Operation *op, List &list) {
  for (std::optional<Dim> &element : list.repeated)
    if (element && !isValidBefore(op, *element))
      element.reset();
  if (list.elementShape)
    for (Dim &size : *list.elementShape)
      size = isValidBefore(op, size) ? size : -1;
}

Tensor elementsOf(Builder &builder, const List &list, Dims elementShape) {
  if (list.elements)
    return list.elements;
  if (!list.carryElements)
    return builder.full(list.dtype, withRows(list.capacity, elementShape), 0);
  Tensor carried = list.carryElements(elementShape);
  return carried ? padAxis(carried, 0.0, 0, 0, list.capacity - carried.dim(0)) : carried;
}

Tensor lengthOf(Builder &builder, const List &list) {
  return list.length ? list.length : builder.integer(DType::I32, list.capacity);
}

Tensor sizeRows(Builder &builder, const Dim &count, Dims elementShape) {
  Shape row = llvm::map_to_vector<6>(elementShape, [](const Dim &size) { return size + 1; });
  return broadcast(builder.sizes(DType::I32, row), {count, row.size()});
}

} // namespace ingot
