#include "compiler/frontends/tensorflow/import/ListNode.h"

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Counters.h"

using namespace mlir;

namespace ingot {

//===------------------------------------------------------------------------------------------===//
// Inputs
//===------------------------------------------------------------------------------------------===//

List ListNode::list(int64_t index) {
  if (index >= std::ssize(inputs))
    builder.fail("has " + Twine(inputs.size()) + " inputs, but needs " + Twine(index + 1));
  else if (const auto *list = std::get_if<List>(&inputs[index]))
    return *list;
  else
    builder.fail("needs a list as input " + Twine(index) + ", not " + describe(inputs[index]));
  return {DType::F32};
}

std::optional<Dim> ListNode::findSize(Tensor tensor) {
  if (!tensor || !isInteger(tensor.dtype()) || tensor.size() != 1)
    return std::nullopt;
  std::optional<Shape> value = context.sizeFinder().find(tensor.value());
  return value ? std::optional(value->front()) : std::nullopt;
}

Dim ListNode::toSize(Tensor tensor) {
  if (!isInteger(tensor.dtype()) || tensor.size() != 1)
    builder.fail("needs one integer as its number of elements, not " + describe(tensor));
  Shape sizes = context.sizeFinder().define(tensor);
  return builder.failed() ? 0 : sizes.front();
}

ListNode::Hint ListNode::shapeInput(int64_t index) {
  Tensor shape = tensor(index);
  if (shape.rank() != 1 || !isInteger(shape.dtype()) || !mayBeShape(shape))
    return std::nullopt;
  KnownElements sizes = *context.sizeFinder().findEach(shape.value());
  return llvm::map_to_vector<6>(sizes, [](const std::optional<Dim> &size) {
    return size && always(*size >= 0) ? *size : Dim(-1);
  });
}

ListNode::Hint ListNode::shapeAttribute(StringRef name) const {
  return attribute(name).has_shape() ? toSizes(attribute(name).shape()) : std::nullopt;
}

//===------------------------------------------------------------------------------------------===//
// Lengths and indices
//===------------------------------------------------------------------------------------------===//

static Dim checkedCapacity(Builder &builder, const Dim &capacity) {
  if (findShapeProblem(Dims(capacity)))
    builder.fail("cannot hold " + toString(capacity) + " elements");
  return builder.failed() ? 0 : builder.notNegative(capacity);
}

List ListNode::create(const Dim &capacity, Hint elementShape) {
  proto::DataType type = attribute(def.op() == "TensorArrayV3" ? "dtype" : "element_dtype").type();
  std::optional<DType> dtype = toDType(type);
  if (!dtype)
    builder.fail("cannot hold elements of the type " + describeType(type));
  return {dtype.value_or(DType::F32), checkedCapacity(builder, capacity), std::move(elementShape)};
}

List ListNode::fromRows(Tensor rows) {
  return {.dtype = rows.dtype(), .capacity = rows.dim(0), .elements = rows};
}

Tensor ListNode::boundedLength(const List &list) {
  Tensor count = length(list);
  return findSize(count) ? count : minimum(count, list.capacity);
}

List ListNode::resize(List list, const Dim &capacity) {
  ListLayout layout = ListLayout::of(list);
  layout.capacity = checkedCapacity(builder, capacity);
  return builder.failed() ? list : arrange(builder, list, layout);
}

void ListNode::checkIndices(const List &list, Tensor indices) {
  if (!isInteger(indices.dtype()))
    builder.fail("needs integer indices, not " + nameOf(indices.dtype()));
  builder.check((indices >= 0.0) & (indices < cast(length(list), indices.dtype())),
                "has an index that is not in its list");
}

Tensors ListNode::positionOf(Tensor index, Tensor elements) {
  Tensors position = {reshape(index, {})};
  position.resize(std::max<int64_t>(elements.rank(), 1), index.scalar(0));
  return position;
}

bool ListNode::countsUp(Tensor indices) {
  if (!indices || !isInteger(indices.dtype()) || indices.rank() != 1)
    return false;
  if (indices.value().getDefiningOp<IotaOp>())
    return true;
  std::optional<Array> values = context.findConstant(indices);
  return values && llvm::equal(values->toInts(), llvm::seq(values->size()));
}

bool ListNode::coversInOrder(const List &list, Tensor indices) {
  return indices.shape() == Dims(list.capacity) && findSize(length(list)) == list.capacity &&
         countsUp(indices);
}

void ListNode::makeRoom(List &list, Tensor indices) {
  if (!list.grows || builder.failed() || !isInteger(indices.dtype()) || indices.size() == 0)
    return;
  Tensor end = countsUp(indices) ? builder.integer(DType::I32, indices.size())
                                 : cast(reduceAll(Binary::Max, indices), DType::I32) + 1;
  std::optional<Dim> known = findSize(end);
  // An index from the data leaves a list of a fixed size as it is, so that its stack has one too.
  if (!known && !list.isCarried && (list.capacity == 0 || !list.capacity.isFixed()))
    known = list.capacity + toSize(maximum(end - list.capacity, 0));
  if (known && !list.isCarried)
    list = resize(list, larger(list.capacity, *known));
  else
    builder.check(end <= list.capacity,
                  "makes a list longer than the " + toString(list.capacity) +
                      " elements that it has room for; give it a size, or raise --max-iterations");
  if (list.length)
    list.length = maximum(list.length, end);
}

//===------------------------------------------------------------------------------------------===//
// Reading
//===------------------------------------------------------------------------------------------===//

Tensor ListNode::contents(const List &list, const Hint &hint) {
  if (list.elements || builder.failed())
    return list.elements ? list.elements : builder.wrap(Value());
  for (const Hint &shape : {list.elementShape, hint})
    if (isFullyKnown(shape))
      return elementsOf(builder, list, *shape);
  return builder.fail("reads a list before anything is written to it, and the graph does not give "
                      "the shape of its elements");
}

Shape ListNode::commonShape(const List &list, Tensor sizes, const Hint &hint, int64_t firstAxis) {
  Shape shape(list.elements.shape().drop_front());
  for (int64_t axis : llvm::seq<int64_t>(firstAxis, std::ssize(shape))) {
    if ((list.raggedAxes >> axis & 1) == 0)
      continue;
    Tensor each = sliceAxis(sizes, 1, axis, 1);
    Tensor largest = maximum(reduceAll(Binary::Max, each), 1) - 1;
    bool isHinted = hint && hint->size() == shape.size() && !isOpen((*hint)[axis]);
    std::optional<Dim> known = isHinted ? (*hint)[axis] : findSize(largest);
    if (isHinted)
      builder.require(*known <= shape[axis], "needs larger elements than any in its list");
    shape[axis] = known ? *known : builder.defineSize(largest, shape[axis]);
    if (isHinted || each.size() != 1)
      builder.check(equal(each, 0) | equal(each, shape[axis] + 1),
                    "needs elements that all have the same shape");
  }
  return shape;
}

Tensor ListNode::get(const List &list, Tensor index, const Hint &hint) {
  Tensor elements = contents(list, hint);
  checkIndices(list, index);
  if (builder.failed())
    return elements;
  Shape shape(elements.shape().drop_front());
  // The check always fails for an empty list, but a loop that never runs may hold it.
  if (list.capacity == 0)
    return builder.full(list.dtype, shape, 0);
  if (list.sizes)
    shape = commonShape(
        list, dynamicSlice(list.sizes, positionOf(index, list.sizes), {1, shape.size()}), hint);
  return squeeze(dynamicSlice(elements, positionOf(index, elements), withRows(1, shape)), {0});
}

Tensor ListNode::gatherRows(const List &list, Tensor indices, const Hint &hint) {
  Tensor elements = contents(list, hint);
  bool isWhole = coversInOrder(list, indices);
  if (!isWhole)
    checkIndices(list, indices);
  auto pick = [&](Tensor rows) { return isWhole ? rows : gather(rows, indices, 0); };
  if (list.sizes && require(builder, indices.rank() == 1, "needs a vector of indices"))
    elements =
        cornerOf(elements, withRows(list.capacity, commonShape(list, pick(list.sizes), hint)));
  return pick(elements);
}

//===------------------------------------------------------------------------------------------===//
// Writing
//===------------------------------------------------------------------------------------------===//

List ListNode::prepareWrite(List list, Tensor indices, DType dtype, Dims elementShape) {
  list.repeated.clear();
  makeRoom(list, indices);
  if (!builder.failed())
    list.elements = elementsOf(builder, list, elementShape);
  if (builder.failed())
    return list;
  Dims room = list.elements.shape().drop_front();
  if (dtype != list.dtype || room.size() != elementShape.size()) {
    builder.fail("cannot put " + describeType(dtype, elementShape) + " in a list of " +
                 describeType(list.dtype, room) + "; all elements need the same type and rank");
    return list;
  }
  if (room != elementShape && list.elementShape)
    for (auto [declared, size] : llvm::zip(*list.elementShape, elementShape))
      if (!isOpen(declared))
        builder.require(equal(declared, size), "cannot put " + describeType(dtype, elementShape) +
                                                   " in a list of " +
                                                   describeType(dtype, *list.elementShape));
  return arrange(builder, list,
                 ListLayout::of(list) | ListLayout{list.capacity, false, Shape(elementShape)});
}

List ListNode::set(List list, Tensor index, Tensor element) {
  list = prepareWrite(list, index, element.dtype(), element.shape());
  checkIndices(list, index);
  if (builder.failed() || list.capacity == 0)
    return list;
  list.elements =
      updateSlice(list.elements, expandDims(element, 0), positionOf(index, list.elements));
  if (list.sizes)
    list.sizes = updateSlice(list.sizes, sizeRows(builder, 1, element.shape()),
                             positionOf(index, list.sizes));
  return list;
}

List ListNode::scatterRows(List list, Tensor indices, Tensor rows) {
  Dim count = indices.dim(0);
  if (!require(builder, equal(rows.dim(0), count),
               "has " + toString(count) + " indices for " + toString(rows.dim(0)) + " rows"))
    return list;
  Dims elementShape = rows.shape().drop_front();
  list = prepareWrite(list, indices, rows.dtype(), elementShape);
  if (coversInOrder(list, indices) && !list.sizes) {
    list.elements = conform(rows, withRows(count, elementShape));
    return list;
  }
  checkIndices(list, indices);
  if (builder.failed())
    return list;
  rows = withRoom(rows, withRows(rows.dim(0), list.elements.shape().drop_front()));
  list.elements = scatter(list.elements, indices, rows, 0, std::nullopt);
  if (list.sizes)
    list.sizes =
        scatter(list.sizes, indices, sizeRows(builder, count, elementShape), 0, std::nullopt);
  return list;
}

List ListNode::push(List list, Tensor element) {
  Tensor end = length(list);
  list.grows |= !list.length;
  if (!list.grows)
    builder.check(end < list.capacity, "pushes to a list that is full");
  bool isFirst = !list.elements && list.length && !list.mayPopUnseen;
  list.length = end + 1;
  list = set(list, end, element);
  if (isFirst && !builder.failed() && mayBeShape(element))
    list.repeated = *context.sizeFinder().findEach(element.value());
  return list;
}

Outputs ListNode::pop(List list, const Hint &hint) {
  Tensor last = length(list) - 1;
  list.elements = contents(list, hint);
  Tensor element = get(list, last, hint);
  if (!builder.failed() && list.capacity != 0)
    list.elements = updateSlice(list.elements, expandDims(element.filled(0), 0),
                                positionOf(last, list.elements));
  list.length = last;
  return {list, list.sizes ? element : withKnownElements(element, list.repeated)};
}

} // namespace ingot
