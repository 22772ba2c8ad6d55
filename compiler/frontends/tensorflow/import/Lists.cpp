#include "compiler/frontends/tensorflow/import/Lists.h"

#include "compiler/frontends/tensorflow/import/Counters.h"
#include "compiler/frontends/tensorflow/import/Names.h"

using namespace mlir;

namespace ingot {
namespace {

/// A node that works on lists. Like the builder, it reports the first error and then goes on with
/// harmless values.
class ListNode {
public:
  ListNode(const proto::NodeDef &def, ArrayRef<Output> inputs, Builder &builder,
           NodeContext &context)
      : def(def), inputs(inputs), builder(builder), context(context) {}

  const proto::AttrValue &attribute(StringRef name) const { return attributeOf(def, name); }
  Tensor tensor(int64_t index) { return context.input(index); }
  List list(int64_t index);
  /// The one element of an integer tensor, if it is known at compile time.
  std::optional<Dim> findNumber(Tensor tensor);
  Dim size(int64_t index);
  /// An input that describes the elements' shape, as far as it is known.
  std::optional<Shape> shapeInput(int64_t index);
  std::optional<Shape> shapeAttribute(StringRef name) const;

  List create(Dim capacity, std::optional<Shape> elementShape);
  List fromRows(Tensor rows);
  /// The elements, for reading. `hint` may tell their shape if nothing was written yet.
  Tensor contents(const List &list, const std::optional<Shape> &hint);
  Tensor length(const List &list) { return lengthOf(builder, list); }
  List resize(List list, Dim capacity);

  Tensor get(const List &list, Tensor index, const std::optional<Shape> &hint);
  List set(List list, Tensor index, Tensor element);
  Tensor gatherRows(const List &list, Tensor indices, const std::optional<Shape> &hint);
  List scatterRows(List list, Tensor indices, Tensor rows);
  Tensor stack(const List &list, const std::optional<Shape> &hint);
  Outputs concatenate(const List &list);
  List split(Tensor joined, Tensor lengths);
  List push(List list, Tensor element);
  Outputs pop(List list, const std::optional<Shape> &hint);

  const proto::NodeDef &def;
  ArrayRef<Output> inputs;
  Builder &builder;

private:
  /// Makes room for `indices` in a list that grows, and gives it elements of `elementShape`.
  List prepareWrite(List list, Tensor indices, DType dtype, Dims elementShape);
  void checkIndices(const List &list, Tensor indices);
  void makeRoom(List &list, Tensor indices);
  /// The position of an element in `elements`, for `dynamicSlice` and `updateSlice`.
  Tensors positionOf(Tensor index, Tensor elements);
  /// Whether `indices` is known to count up through all of the list.
  bool coversInOrder(const List &list, Tensor indices);

  NodeContext &context;
};

List ListNode::list(int64_t index) {
  if (index >= std::ssize(inputs))
    builder.fail("has " + Twine(inputs.size()) + " inputs, but needs " + Twine(index + 1));
  else if (const auto *list = std::get_if<List>(&inputs[index]))
    return *list;
  else
    builder.fail("needs a list as input " + Twine(index) + ", not " + describe(inputs[index]));
  return {DType::F32};
}

std::optional<Dim> ListNode::findNumber(Tensor tensor) {
  if (!tensor || !isInteger(tensor.dtype()) || tensor.size() != 1)
    return std::nullopt;
  std::optional<Shape> value = context.sizeFinder().find(tensor.value());
  return value ? std::optional(value->front()) : std::nullopt;
}

Dim ListNode::size(int64_t index) {
  std::optional<Dim> number = findNumber(tensor(index));
  if (!number)
    builder.fail("needs a number of elements that is known at compile time");
  return number.value_or(0);
}

std::optional<Shape> ListNode::shapeInput(int64_t index) {
  Tensor shape = tensor(index);
  if (shape.rank() != 1 || !isInteger(shape.dtype()) || possibly(shape.size() > kMaxRank))
    return std::nullopt;
  return context.sizeFinder().find(shape.value());
}

std::optional<Shape> ListNode::shapeAttribute(StringRef name) const {
  return attribute(name).has_shape() ? toSizes(attribute(name).shape()) : std::nullopt;
}

List ListNode::create(Dim capacity, std::optional<Shape> elementShape) {
  proto::DataType type = attribute(def.op() == "TensorArrayV3" ? "dtype" : "element_dtype").type();
  std::optional<DType> dtype = toDType(type);
  if (!dtype)
    builder.fail("cannot hold elements of the type " + describeType(type));
  if (findShapeProblem(capacity))
    builder.fail("cannot hold " + toString(capacity) + " elements");
  return {dtype.value_or(DType::F32), builder.failed() ? 0 : capacity, std::move(elementShape)};
}

List ListNode::fromRows(Tensor rows) {
  return {.dtype = rows.dtype(), .capacity = rows.dim(0), .elements = rows};
}

Tensor ListNode::contents(const List &list, const std::optional<Shape> &hint) {
  if (list.elements || builder.failed())
    return list.elements ? list.elements : builder.wrap(Value());
  for (const std::optional<Shape> &shape : {list.elementShape, hint})
    if (isFullyKnown(shape))
      return elementsOf(builder, list, *shape);
  return builder.fail("reads a list before anything is written to it, and the graph does not give "
                      "the shape of its elements");
}

List ListNode::resize(List list, Dim capacity) {
  if (findShapeProblem(capacity))
    builder.fail("cannot hold " + toString(capacity) + " elements");
  if (builder.failed() || capacity == list.capacity)
    return list;
  if (list.elements || list.carryElements)
    list.elements = padAxis(contents(list, std::nullopt), 0.0, 0, 0, capacity - list.capacity);
  list.capacity = capacity;
  return list;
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

bool ListNode::coversInOrder(const List &list, Tensor indices) {
  if (!indices || !isInteger(indices.dtype()) || indices.shape() != Dims(list.capacity) ||
      findNumber(length(list)) != list.capacity)
    return false;
  std::optional<Array> values = context.findConstant(indices);
  return values && llvm::equal(values->toInts(), llvm::seq(values->size()));
}

void ListNode::makeRoom(List &list, Tensor indices) {
  if (!list.grows || builder.failed() || !isInteger(indices.dtype()) || indices.size() == 0)
    return;
  Tensor end = cast(reduceAll(Binary::Max, indices), DType::I32) + 1;
  std::optional<Dim> known = findNumber(end);
  if (known && !list.isCarried)
    list = resize(list, maximum(list.capacity, *known));
  else if (list.capacity == 0 && !list.isCarried)
    builder.fail(
        "makes a list longer by an amount that is only known at run time; give the list a size");
  else
    builder.check(end <= list.capacity,
                  "makes a list longer than the " + toString(list.capacity) +
                      " elements that it has room for; give it a size, or raise --max-iterations");
  if (list.length)
    list.length = maximum(list.length, end);
}

List ListNode::prepareWrite(List list, Tensor indices, DType dtype, Dims elementShape) {
  list.repeated.reset();
  makeRoom(list, indices);
  if (builder.failed())
    return list;
  list.elements = elementsOf(builder, list, elementShape);
  if (list.elements && (dtype != list.dtype || list.elements.shape().drop_front() != elementShape))
    builder.fail("cannot put " + describeType(dtype, elementShape) + " in a list of " +
                 describeType(list.dtype, list.elements.shape().drop_front()) +
                 "; all elements need the same type and shape");
  return list;
}

Tensor ListNode::get(const List &list, Tensor index, const std::optional<Shape> &hint) {
  Tensor elements = contents(list, hint);
  checkIndices(list, index);
  if (builder.failed())
    return elements;
  Shape sizes(elements.shape());
  sizes[0] = 1;
  // The check always fails for an empty list, but a loop that never runs may hold it.
  if (list.capacity == 0)
    return builder.full(list.dtype, Dims(sizes).drop_front(), 0);
  return squeeze(dynamicSlice(elements, positionOf(index, elements), sizes), {0});
}

List ListNode::set(List list, Tensor index, Tensor element) {
  list = prepareWrite(list, index, element.dtype(), element.shape());
  checkIndices(list, index);
  if (!builder.failed() && list.capacity != 0)
    list.elements =
        updateSlice(list.elements, expandDims(element, 0), positionOf(index, list.elements));
  return list;
}

Tensor ListNode::gatherRows(const List &list, Tensor indices, const std::optional<Shape> &hint) {
  Tensor elements = contents(list, hint);
  if (coversInOrder(list, indices))
    return elements;
  checkIndices(list, indices);
  return gather(elements, indices, 0);
}

List ListNode::scatterRows(List list, Tensor indices, Tensor rows) {
  if (rows.dim(0) != indices.dim(0))
    builder.fail("has " + toString(indices.dim(0)) + " indices for " + toString(rows.dim(0)) + " rows");
  if (builder.failed())
    return list;
  list = prepareWrite(list, indices, rows.dtype(), rows.shape().drop_front());
  if (coversInOrder(list, indices)) {
    list.elements = rows;
  } else if (!builder.failed()) {
    checkIndices(list, indices);
    list.elements = scatter(list.elements, indices, rows, 0, std::nullopt);
  }
  return list;
}

Tensor ListNode::stack(const List &list, const std::optional<Shape> &hint) {
  Tensor elements = contents(list, hint);
  std::optional<Dim> count = findNumber(length(list));
  const proto::AttrValue &declared = attribute("num_elements");
  if (declared.value_case() == proto::AttrValue::kI && declared.i() >= 0 && count != declared.i()) {
    count = declared.i();
    builder.check(equal(length(list), *count),
                  "needs a list of " + toString(*count) + " elements");
  }
  if (!count)
    return builder.fail("stacks a list whose length is only known at run time");
  return sliceAxis(elements, 0, 0, *count);
}

Outputs ListNode::concatenate(const List &list) {
  Tensor rows = stack(list, std::nullopt);
  Dim count = rows.dim(0), each = rows.dim(1);
  if (builder.failed())
    return {};
  // An element that was never written would have as many rows as `leading_dims` says.
  if (def.op() == "TensorListConcatV2" && tensor(2).size() != 0)
    builder.check(equal(tensor(2), each),
                  "needs elements that all have " + toString(each) + " rows");
  Shape shape(rows.shape().drop_front());
  shape[0] *= count;
  return {reshape(rows, shape), broadcast(builder.integer(DType::I64, each), count)};
}

List ListNode::split(Tensor joined, Tensor lengths) {
  std::optional<Array> known = builder.failed() ? std::nullopt : context.findConstant(lengths);
  if (!known || known->size() == 0 || !llvm::all_equal(known->toInts()) || joined.rank() == 0) {
    builder.fail("needs lengths that are all the same, and known at compile time");
    return {DType::F32};
  }
  Shape shape(joined.shape());
  shape[0] = known->intAt(0);
  shape.insert(shape.begin(), known->size());
  return fromRows(reshape(joined, shape));
}

List ListNode::push(List list, Tensor element) {
  Tensor end = length(list);
  list.grows |= !list.length;
  if (!list.grows)
    builder.check(end < list.capacity, "pushes to a list that is full");
  bool isFirst = !list.elements && list.length && !list.mayPopUnseen;
  list.length = end + 1;
  list = set(list, end, element);
  if (isFirst && mayBeShape(element))
    list.repeated = context.findConstant(element);
  return list;
}

Outputs ListNode::pop(List list, const std::optional<Shape> &hint) {
  Tensor last = length(list) - 1;
  list.elements = contents(list, hint);
  Tensor element = get(list, last, hint);
  if (!builder.failed() && list.capacity != 0)
    list.elements = updateSlice(list.elements, expandDims(element.filled(0), 0),
                                positionOf(last, list.elements));
  list.length = last;
  return {list, list.repeated ? builder.constant(*list.repeated) : element};
}

using Entry = Outputs (*)(ListNode &);

/// The handle of a TensorArray adds nothing to its flow, which is the last input of every op.
void addTensorArrayOps(llvm::StringMap<Entry> &table) {
  table["TensorArrayV3"] = [](ListNode &node) -> Outputs {
    List list = node.create(node.size(0), node.shapeAttribute("element_shape"));
    list.grows = node.attribute("dynamic_size").b();
    return {Nothing(), list};
  };
  table["TensorArrayReadV3"] = [](ListNode &node) -> Outputs {
    return {node.get(node.list(2), node.tensor(1), std::nullopt)};
  };
  table["TensorArrayWriteV3"] = [](ListNode &node) -> Outputs {
    return {node.set(node.list(3), node.tensor(1), node.tensor(2))};
  };
  table["TensorArrayGatherV3"] = [](ListNode &node) -> Outputs {
    return {node.gatherRows(node.list(2), node.tensor(1), node.shapeAttribute("element_shape"))};
  };
  table["TensorArrayScatterV3"] = [](ListNode &node) -> Outputs {
    return {node.scatterRows(node.list(3), node.tensor(1), node.tensor(2))};
  };
  table["TensorArraySizeV3"] = [](ListNode &node) -> Outputs {
    return {node.length(node.list(1))};
  };
  table["TensorArrayConcatV3"] = [](ListNode &node) { return node.concatenate(node.list(1)); };
  table["TensorArraySplitV3"] = [](ListNode &node) -> Outputs {
    List list = node.split(node.tensor(1), node.tensor(2));
    list.grows = node.list(3).grows;
    return {list};
  };
  table["TensorArrayCloseV3"] = [](ListNode &) -> Outputs { return {}; };
}

Outputs scatterIntoNewList(ListNode &node) {
  List list = node.create(node.inputs.size() > 3 ? maximum(node.size(3), 0) : 0,
                          node.shapeInput(2));
  list.grows = true;
  list = node.scatterRows(list, node.tensor(1), node.tensor(0));
  list.grows = false;
  return {list};
}

void addTensorListOps(llvm::StringMap<Entry> &table) {
  table["TensorListReserve"] = [](ListNode &node) -> Outputs {
    return {node.create(node.size(1), node.shapeInput(0))};
  };
  table["EmptyTensorList"] = [](ListNode &node) -> Outputs {
    Dim limit = node.findNumber(node.tensor(1)).value_or(-1);
    List list = node.create(maximum(limit, 0), node.shapeInput(0));
    list.grows = always(limit < 0);
    list.length = node.builder.integer(DType::I32, 0);
    return {list};
  };
  table["TensorListFromTensor"] = [](ListNode &node) -> Outputs {
    return {node.fromRows(node.tensor(0))};
  };
  table["TensorListGetItem"] = [](ListNode &node) -> Outputs {
    return {node.get(node.list(0), node.tensor(1), node.shapeInput(2))};
  };
  table["TensorListSetItem"] = [](ListNode &node) -> Outputs {
    List list = node.list(0);
    list.grows |= node.attribute("resize_if_index_out_of_bounds").b();
    return {node.set(list, node.tensor(1), node.tensor(2))};
  };
  table["TensorListStack"] = [](ListNode &node) -> Outputs {
    return {node.stack(node.list(0), node.shapeInput(1))};
  };
  table["TensorListGather"] = [](ListNode &node) -> Outputs {
    return {node.gatherRows(node.list(0), node.tensor(1), node.shapeInput(2))};
  };
  table["TensorListScatter"] = table["TensorListScatterV2"] = scatterIntoNewList;
  table["TensorListScatterIntoExistingList"] = [](ListNode &node) -> Outputs {
    List list = node.list(0);
    list.grows = true;
    return {node.scatterRows(list, node.tensor(2), node.tensor(1))};
  };
  table["TensorListLength"] = [](ListNode &node) -> Outputs { return {node.length(node.list(0))}; };
  table["TensorListResize"] = [](ListNode &node) -> Outputs {
    List list = node.resize(node.list(0), node.size(1));
    list.length = {};
    list.repeated.reset();
    return {list};
  };
  table["TensorListElementShape"] = [](ListNode &node) -> Outputs {
    List list = node.list(0);
    DType dtype = toDType(node.attribute("shape_type").type()).value_or(DType::I32);
    if (list.elements)
      list.elementShape = Shape(list.elements.shape().drop_front());
    return {list.elementShape ? node.builder.sizes(dtype, *list.elementShape)
                              : node.builder.integer(dtype, -1)};
  };
  table["TensorListConcat"] =
      table["TensorListConcatV2"] = [](ListNode &node) { return node.concatenate(node.list(0)); };
  table["TensorListSplit"] = [](ListNode &node) -> Outputs {
    return {node.split(node.tensor(0), node.tensor(2))};
  };
  table["TensorListPushBack"] = [](ListNode &node) -> Outputs {
    return {node.push(node.list(0), node.tensor(1))};
  };
  table["TensorListPopBack"] = [](ListNode &node) {
    return node.pop(node.list(0), node.shapeInput(1));
  };
}

Outputs importArithmetic(ListNode &node) {
  List total = node.list(0);
  total.repeated.reset();
  if (node.def.op() == "ZerosLike") {
    total.elements = total.elements ? zerosLike(total.elements) : Tensor();
    total.carryElements = nullptr;
    return {total};
  }
  for (int64_t index = 1; index < std::ssize(node.inputs); ++index) {
    List term = node.list(index);
    if (!term.elements)
      std::swap(total, term);
    if (term.elements)
      total.elements =
          elementsOf(node.builder, total, term.elements.shape().drop_front()) + term.elements;
  }
  total.repeated.reset();
  return {total};
}

const llvm::StringMap<Entry> &listTable() {
  static const llvm::StringMap<Entry> kTable = [] {
    llvm::StringMap<Entry> table;
    addTensorArrayOps(table);
    addTensorListOps(table);
    return table;
  }();
  return kTable;
}

} // namespace

bool isListOp(StringRef op) { return listTable().contains(op); }

bool isListArithmetic(StringRef op) { return op == "ZerosLike" || op == "AddN"; }

std::vector<StringRef> listOps() {
  auto names = listTable().keys();
  return {names.begin(), names.end()};
}

Outputs importListNode(const proto::NodeDef &def, ArrayRef<Output> inputs, Builder &builder,
                       NodeContext &context) {
  ListNode node(def, inputs, builder, context);
  return isListArithmetic(def.op()) ? importArithmetic(node) : listTable().lookup(def.op())(node);
}

DenseMap<const FlatNode *, ListUse> findListUses(ArrayRef<FlatNode *> nodes) {
  DenseMap<const FlatNode *, ListUse> uses;
  // Marks the nodes that the list came through, back to where it was made.
  auto mark = [&](const FlatNode *node, bool ListUse::*what) {
    for (int port = 0; !std::exchange(uses[node].*what, true) && !node->inputs.empty();) {
      StringRef op = node->def->op();
      size_t index = op.starts_with("TensorArray") ? node->inputs.size() - 1
                     : op == "IdentityN"           ? port
                                                   : 0;
      Edge source = node->inputs[std::min(index, node->inputs.size() - 1)];
      node = source.node;
      port = source.port;
    }
  };
  for (const FlatNode *node : nodes) {
    StringRef op = node->def->op();
    if (op == "TensorListPopBack")
      mark(node, &ListUse::pops);
    else if (op == "TensorListPushBack" ||
             attributeOf(*node->def, "resize_if_index_out_of_bounds").b())
      mark(node, &ListUse::extends);
    else if (op.contains("Write") || op.contains("SetItem") || op.contains("Scatter"))
      mark(node, &ListUse::writes);
  }
  return uses;
}

} // namespace ingot
