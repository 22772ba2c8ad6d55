#include "compiler/frontends/tensorflow/import/Lists.h"

#include "compiler/frontends/tensorflow/import/ListNode.h"

using namespace mlir;

namespace ingot {
namespace {

using Entry = Outputs (*)(ListNode &);

/// The handle of a TensorArray adds nothing to its flow, which is the last input of every op.
void addTensorArrayOps(llvm::StringMap<Entry> &table) {
  table["TensorArrayV3"] = [](ListNode &node) -> Outputs {
    List list = node.create(node.toSize(node.tensor(0)), node.shapeAttribute("element_shape"));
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
    return {node.boundedLength(node.list(1))};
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
  List list = node.create(node.inputs.size() > 3 ? node.toSize(maximum(node.tensor(3), 0)) : 0,
                          node.shapeInput(2));
  list.grows = true;
  list = node.scatterRows(list, node.tensor(1), node.tensor(0));
  list.grows = false;
  return {list};
}

void addTensorListOps(llvm::StringMap<Entry> &table) {
  table["TensorListReserve"] = [](ListNode &node) -> Outputs {
    return {node.create(node.toSize(node.tensor(1)), node.shapeInput(0))};
  };
  table["EmptyTensorList"] = [](ListNode &node) -> Outputs {
    Dim limit = node.findSize(node.tensor(1)).value_or(-1);
    List list = node.create(maximum(limit, 0), node.shapeInput(0));
    list.grows = possibly(limit < 0);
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
  table["TensorListLength"] = [](ListNode &node) -> Outputs {
    return {node.boundedLength(node.list(0))};
  };
  table["TensorListResize"] = [](ListNode &node) -> Outputs {
    List list = node.resize(node.list(0), node.toSize(node.tensor(1)));
    list.length = {};
    list.repeated.clear();
    return {list};
  };
  table["TensorListElementShape"] = [](ListNode &node) -> Outputs {
    List list = node.list(0);
    DType dtype = toDType(node.attribute("shape_type").type()).value_or(DType::I32);
    if (list.elements)
      list.elementShape = Shape(list.elements.shape().drop_front());
    for (int64_t axis = 0; list.raggedAxes >> axis != 0; ++axis)
      if ((list.raggedAxes >> axis & 1) != 0)
        (*list.elementShape)[axis] = -1;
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
  total.repeated.clear();
  if (node.def.op() == "ZerosLike") {
    total.elements = total.elements ? zerosLike(total.elements) : Tensor();
    total.carryElements = nullptr;
    return {total};
  }
  for (int64_t index = 1; index < std::ssize(node.inputs); ++index) {
    List term = node.list(index);
    if (!term.elements)
      std::swap(total, term);
    if (!term.elements)
      continue;
    // A list with no elements is zeros, of whatever shape the other's have.
    if (!total.elements && !total.carryElements) {
      total = term;
      continue;
    }
    ListLayout both = ListLayout::of(term) | ListLayout::of(total);
    total = arrange(node.builder, total, both);
    term = arrange(node.builder, term, both);
    total.elements = total.elements + term.elements;
    if (total.sizes && term.sizes)
      total.sizes = maximum(total.sizes, term.sizes);
  }
  total.repeated.clear();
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
