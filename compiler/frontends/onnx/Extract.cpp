#include "compiler/frontends/onnx/Extract.h"

#include "compiler/frontends/onnx/Structure.h"
#include "compiler/frontends/onnx/Tensors.h"
#include "compiler/frontends/onnx/Types.h"
#include "dialect/Types.h"

using namespace llvm;

namespace ingot::onnx {

static Error embedAllData(proto::GraphProto &graph, StringRef path) {
  std::vector<proto::TensorProto *> tensors;
  auto addSparse = [&](proto::SparseTensorProto &tensor) {
    tensors.insert(tensors.end(), {tensor.mutable_values(), tensor.mutable_indices()});
  };
  append_range(tensors, make_pointer_range(*graph.mutable_initializer()));
  for_each(*graph.mutable_sparse_initializer(), addSparse);
  for (proto::NodeProto &node : *graph.mutable_node()) {
    for (proto::AttributeProto &attribute : *node.mutable_attribute()) {
      if (attribute.has_t())
        tensors.push_back(attribute.mutable_t());
      if (attribute.has_sparse_tensor())
        addSparse(*attribute.mutable_sparse_tensor());
    }
    for (proto::GraphProto *inner : graphsIn(node))
      if (Error error = embedAllData(*inner, path))
        return error;
  }
  for (proto::TensorProto *tensor : tensors)
    if (Error error = embedData(*tensor, path))
      return error;
  return Error::success();
}

static proto::ValueInfoProto declare(const Outline &outline, GraphTensor tensor) {
  const proto::ValueInfoProto *declared = outline.declarationOf(tensor.name());
  proto::ValueInfoProto value = declared ? *declared : proto::ValueInfoProto();
  value.set_name(tensor.name());
  return value;
}

/// ONNX wants a type and a rank for each output.
static proto::ValueInfoProto declareFetch(const Outline &outline, GraphTensor tensor,
                                          const OutputTypes &types) {
  proto::ValueInfoProto value = declare(outline, tensor);
  auto outputs = types.lookup(tensor.node->name);
  if (tensor.declaredType().shape || tensor.output >= std::ssize(outputs) ||
      !outputs[tensor.output])
    return value;
  mlir::RankedTensorType type = outputs[tensor.output];
  proto::TypeProto::Tensor &declared = *value.mutable_type()->mutable_tensor_type();
  declared.set_elem_type(toElementType(dtypeOf(type)));
  proto::TensorShapeProto &shape = *declared.mutable_shape();
  while (shape.dim_size() < type.getRank())
    shape.add_dim();
  return value;
}

static bool changesShape(const FedTensor &feed) {
  return feed.shape && feed.shape != feed.tensor.declaredType().shape;
}

static Expected<proto::ValueInfoProto> declareFeed(const Outline &outline, const FedTensor &feed) {
  proto::ValueInfoProto value = declare(outline, feed.tensor);
  PartialType type = feed.type();
  if (!type.dtype && !value.has_type())
    return makeError("'" + feed.name +
                     "' has no known element type; give an example with --input " + feed.name +
                     "=FILE.npy");
  if (type.dtype)
    value.mutable_type()->mutable_tensor_type()->set_elem_type(toElementType(*type.dtype));
  if (!changesShape(feed))
    return value;
  proto::TensorShapeProto &shape = *value.mutable_type()->mutable_tensor_type()->mutable_shape();
  shape.clear_dim();
  for (const Dim &size : *feed.shape)
    if (size.isFixed() && !isOpen(size))
      shape.add_dim()->set_dim_value(size.value());
    else
      shape.add_dim()->set_dim_param(isOpen(size) ? "batch" : size.name().str());
  return value;
}

/// What the file declares further down holds only for the shapes that it declares for its inputs.
static void forgetSizes(proto::GraphProto &graph) {
  graph.clear_value_info();
  for (proto::ValueInfoProto &output : *graph.mutable_output())
    if (output.type().tensor_type().has_shape())
      for (auto &dim :
           *output.mutable_type()->mutable_tensor_type()->mutable_shape()->mutable_dim())
        dim.Clear();
}

/// All but the contents of its graph, of which the weights may be large.
static proto::ModelProto copyHeader(const proto::ModelProto &from) {
  // Before this version, each initializer had to be an input too.
  constexpr int64_t kPlainInitializers = 4;
  proto::ModelProto model;
  model.set_ir_version(std::max(from.ir_version(), kPlainInitializers));
  model.set_producer_name(from.producer_name());
  *model.mutable_opset_import() = from.opset_import();
  *model.mutable_functions() = from.functions();
  model.mutable_unknown_fields()->MergeFrom(from.unknown_fields());
  model.mutable_graph()->mutable_unknown_fields()->MergeFrom(from.graph().unknown_fields());
  return model;
}

static void copyKept(const proto::GraphProto &whole, proto::GraphProto &part,
                     function_ref<bool(StringRef tensor)> isKept) {
  for (const proto::TensorProto &tensor : whole.initializer())
    if (isKept(tensor.name()))
      *part.add_initializer() = tensor;
  for (const proto::SparseTensorProto &tensor : whole.sparse_initializer())
    if (isKept(tensor.values().name()))
      *part.add_sparse_initializer() = tensor;
  for (const proto::ValueInfoProto &value : whole.value_info())
    if (isKept(value.name()))
      *part.add_value_info() = value;
  for (const proto::NodeProto &node : whole.node()) {
    if (none_of(node.output(), [&](StringRef name) { return !name.empty() && isKept(name); }))
      continue;
    // A node that is needed for one output may have another that is fed now.
    for (std::string &name : *(*part.add_node() = node).mutable_output())
      if (!name.empty() && !isKept(name))
        name += "/unused";
  }
}

Expected<std::string> extractModel(const File &file, const Outline &outline, const Graph &graph,
                                   const ResolvedSelection &selected,
                                   const StringMap<Array> &trained, const OutputTypes &types) {
  proto::ModelProto model = copyHeader(file.model);
  proto::GraphProto &part = *model.mutable_graph();
  Dependencies needed(selected);
  copyKept(file.model.graph(), part, [&](StringRef tensor) {
    std::optional<GraphTensor> found = graph.find(tensor);
    return found && needed.contains(found->node) && !trained.contains(tensor) &&
           !containsBy(selected.feeds, *found, &FedTensor::tensor);
  });
  for (const GraphNode &node : graph.nodes)
    if (auto found = trained.find(GraphTensor{&node}.name());
        found != trained.end() && needed.contains(&node))
      *part.add_initializer() = toTensorProto(found->first(), found->second);

  for (const FedTensor &feed : selected.feeds) {
    if (!needed.usesFeed(feed.tensor))
      continue;
    if (feed.constant) {
      *part.add_initializer() = toTensorProto(feed.tensor.name(), *feed.constant);
    } else if (Expected<proto::ValueInfoProto> input = declareFeed(outline, feed)) {
      *part.add_input() = std::move(*input);
    } else {
      return inFile(file.path, input.takeError());
    }
  }
  for (const GraphNode &node : graph.nodes)
    if (node.role == NodeRole::Input && needed.contains(&node))
      *part.add_input() = declare(outline, {&node});
  for (const NamedTensor &fetch : selected.fetches)
    *part.add_output() = declareFetch(outline, fetch.tensor, types);
  if (any_of(selected.feeds, changesShape))
    forgetSizes(part);

  if (Error error = embedAllData(part, file.path))
    return error;
  if (model.ByteSizeLong() > INT_MAX)
    return makeError("the model is larger than a protobuf's limit of 2 GiB");
  return model.SerializeAsString();
}

} // namespace ingot::onnx
