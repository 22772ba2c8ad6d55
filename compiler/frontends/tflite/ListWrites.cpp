#include "compiler/frontends/tflite/ListWrites.h"

#include "compiler/formulas/Common.h"
#include "compiler/frontends/tflite/Quantization.h"
#include "compiler/frontends/tflite/Tensors.h"

namespace ingot::tflite {

/// Null unless it is this op, with this many inputs and none left out.
static const FileNode *producerOf(const FileTensor *tensor, llvm::StringRef op, size_t inputs) {
  const FileNode *node = tensor ? tensor->producer : nullptr;
  return node && node->op == op && node->inputs.size() == inputs && node->outputs.size() == 1 &&
                 !llvm::is_contained(node->inputs, nullptr)
             ? node
             : nullptr;
}

static bool isFilledWith(const FileTensor &tensor, int64_t number) {
  if (tensor.isComputed || tensor.isState() || dtypeOf(tensor) != DType::I32)
    return false;
  std::optional<Array> value = llvm::expectedToOptional(readTensor(tensor));
  return value && llvm::all_of(value->toInts(), [&](int64_t own) { return own == number; });
}

/// The scalar `i` of a vector `[i, rest, rest, ...]`, or null.
static const FileTensor *leadingScalar(const FileTensor *vector, int64_t rest) {
  if (const FileNode *join = producerOf(vector, "CONCATENATION", 2))
    vector = isFilledWith(*join->inputs[1], rest) ? join->inputs[0] : nullptr;
  const FileNode *wrap = producerOf(vector, "RESHAPE", 2);
  wrap = wrap ? wrap : producerOf(vector, "EXPAND_DIMS", 2);
  return wrap && storedShapeOf(*wrap->inputs[0]).empty() ? wrap->inputs[0] : nullptr;
}

static bool isSuccessor(const FileTensor *next, const FileTensor *index) {
  const FileNode *sum = producerOf(next, "ADD", 2);
  return sum && sum->inputs[0] == index && isFilledWith(*sum->inputs[1], 1) &&
         sum->options<schema::AddOptions>().fused_activation_function() ==
             schema::ActivationFunctionType::NONE;
}

/// The list, the item and the index, or none.
static FileTensors matchListWrite(const FileNode &node) {
  if (node.outputs.empty() || !producerOf(node.outputs.front(), "CONCATENATION", 3))
    return {};
  const auto &options = node.options<schema::ConcatenationOptions>();
  const FileNode *head = producerOf(node.inputs[0], "SLICE", 3);
  const FileNode *tail = producerOf(node.inputs[2], "SLICE", 3);
  if (!head || !tail || head->inputs[0] != tail->inputs[0] || options.axis() != 0 ||
      options.fused_activation_function() != schema::ActivationFunctionType::NONE)
    return {};
  const FileTensor *list = head->inputs[0], *item = node.inputs[1];
  const FileTensor *index = leadingScalar(head->inputs[2], -1);
  std::optional<Shape> shape = declaredTypeOf(*item).shape;
  bool isOneItem = shape && !shape->empty() && shape->front() == 1 && dtypeOf(*item);
  if (!isOneItem || isQuantized(*node.outputs.front()) || !isFilledWith(*head->inputs[1], 0) ||
      !isFilledWith(*tail->inputs[2], -1) || !isSuccessor(leadingScalar(tail->inputs[1], 0), index))
    return {};
  return {list, item, index};
}

ListWrites findListWrites(const Subgraph &subgraph) {
  ListWrites found;
  for (const FileNode &node : subgraph.nodes) {
    if (FileTensors inputs = matchListWrite(node); !inputs.empty()) {
      (found.writes[&node] = node).inputs = inputs;
      found.slices.insert_range(std::array{node.inputs[0]->producer, node.inputs[2]->producer});
    }
  }
  auto keep = [&](const FileTensors &used) {
    for (const FileTensor *tensor : used)
      found.slices.erase(tensor ? tensor->producer : nullptr);
  };
  for (const FileNode &node : subgraph.nodes)
    keep(found.writes.contains(&node) ? found.writes.at(&node).inputs : node.inputs);
  keep(subgraph.outputs);
  return found;
}

Tensor writeListItem(Node &node) {
  Tensor list = node.input(0), index = toIndices(node.scalar(2, "index"));
  if (!node.require(list.rank() > 0, "cannot write an item into a scalar"))
    return list;
  Tensor item = node.shaped(1, joined({Dim(1), list.shape().drop_front()}), "item");
  node.builder.check((index >= 0) & (index < list.dim(0)), "writes an item outside its list");
  Tensors starts(list.rank(), index.scalar(0));
  starts.front() = index;
  return updateSlice(list, item, starts);
}

} // namespace ingot::tflite
