#include "compiler/frontends/tensorflow/import/Names.h"

#include "dialect/Location.h"

using namespace mlir;

namespace ingot {
namespace {

/// Until this version of the format, an empty `shape` attribute meant any shape.
constexpr int kLastVersionWithoutScalarShapes = 21;

/// The position of an op's output among its outputs, for ops that have more than one kind.
/// TensorFlow keeps these names in its op registry, and no model file repeats them.
int positionOfOutput(const proto::NodeDef &node, StringRef output) {
  static const std::vector<std::pair<StringRef, std::vector<StringRef>>> kOutputsByPrefix = {
      {"BlockLSTM", {"i", "cs", "f", "o", "ci", "co", "h"}},
      {"BroadcastGradientArgs", {"r0", "r1"}},
      {"CTCGreedyDecoder",
       {"decoded_indices", "decoded_values", "decoded_shape", "log_probability"}},
      {"CTCLoss", {"loss", "gradient"}},
      {"CombinedNonMaxSuppression",
       {"nmsed_boxes", "nmsed_scores", "nmsed_classes", "valid_detections"}},
      {"CudnnRNNBackprop",
       {"input_backprop", "input_h_backprop", "input_c_backprop", "params_backprop"}},
      {"CudnnRNN", {"output", "output_h", "output_c", "reserve_space", "host_reserved"}},
      {"FakeQuantWithMinMaxVars", {"backprops_wrt_input", "backprop_wrt_min", "backprop_wrt_max"}},
      {"FusedBatchNormGrad",
       {"x_backprop", "scale_backprop", "offset_backprop", "reserve_space_3", "reserve_space_4"}},
      {"FusedBatchNorm",
       {"y", "batch_mean", "batch_variance", "reserve_space_1", "reserve_space_2",
        "reserve_space_3"}},
      {"GRUBlockCell", {"r", "u", "c", "h"}},
      {"LSTMBlockCell", {"i", "cs", "f", "o", "ci", "co", "h"}},
      {"ListDiff", {"out", "idx"}},
      {"LogMatrixDeterminant", {"sign", "log_abs_determinant"}},
      {"LookupTableExport", {"keys", "values"}},
      {"MaxPoolWithArgmax", {"output", "argmax"}},
      {"Merge", {"output", "value_index"}},
      {"NonMaxSuppressionV4", {"selected_indices", "valid_outputs"}},
      {"NonMaxSuppressionV5", {"selected_indices", "selected_scores", "valid_outputs"}},
      {"Qr", {"q", "r"}},
      {"QuantizeV2", {"output", "output_min", "output_max"}},
      {"RaggedFillEmptyRows",
       {"output_value_rowids", "output_values", "empty_row_indicator", "reverse_index_map"}},
      {"RaggedRange", {"rt_nested_splits", "rt_dense_values"}},
      {"RaggedTensorToSparse", {"sparse_indices", "sparse_values", "sparse_dense_shape"}},
      {"RefMerge", {"output", "value_index"}},
      {"RefSwitch", {"output_false", "output_true"}},
      {"SelfAdjointEigV2", {"e", "v"}},
      {"SoftmaxCrossEntropyWithLogits", {"loss", "backprop"}},
      {"SparseAdd", {"sum_indices", "sum_values", "sum_shape"}},
      {"SparseConcat", {"output_indices", "output_values", "output_shape"}},
      {"SparseFillEmptyRowsGrad", {"d_values", "d_default_value"}},
      {"SparseFillEmptyRows",
       {"output_indices", "output_values", "empty_row_indicator", "reverse_index_map"}},
      {"SparseReorder", {"output_indices", "output_values"}},
      {"SparseReshape", {"output_indices", "output_shape"}},
      {"SparseSlice", {"output_indices", "output_values", "output_shape"}},
      {"SparseSoftmaxCrossEntropyWithLogits", {"loss", "backprop"}},
      {"StatelessRandomGetKeyCounter", {"key", "counter", "alg"}},
      {"Svd", {"s", "u", "v"}},
      {"Switch", {"output_false", "output_true"}},
      {"TensorArrayConcat", {"value", "lengths"}},
      {"TensorArrayV3", {"handle", "flow"}},
      {"TensorListConcat", {"tensor", "lengths"}},
      {"TensorListPopBack", {"output_handle", "tensor"}},
      {"TopK", {"values", "indices"}},
      {"Unique", {"y", "idx", "count"}},
      {"XlaBroadcastHelper", {"lhs_output", "rhs_output"}},
      {"XlaKeyValueSort", {"sorted_keys", "sorted_values"}},
      {"XlaSelfAdjointEig", {"w", "v"}},
      {"XlaSvd", {"s", "u", "v"}},
  };
  StringRef op = node.op();
  // The ops with a list of outputs before another.
  if (op == "RaggedGather" && output == "output_dense_values")
    return static_cast<uint16_t>(attributeOf(node, "OUTPUT_RAGGED_RANK").i());
  if (op.starts_with("CudnnRNNParamsToCanonical") && output == "biases")
    return static_cast<uint16_t>(
        attributeOf(node, op.ends_with("V2") ? "num_params_weights" : "num_params").i());
  for (const auto &[prefix, outputs] : kOutputsByPrefix)
    if (auto found = llvm::find(outputs, output); op.starts_with(prefix) && found != outputs.end())
      return static_cast<int>(found - outputs.begin());
  return 0;
}

} // namespace

NodeIndex::NodeIndex(const google::protobuf::RepeatedPtrField<proto::NodeDef> &nodes)
    : byName(nodes.size()) {
  for (const proto::NodeDef &node : nodes)
    if (!byName.try_emplace(node.name(), &node).second)
      twins.try_emplace(node.name(), &node);
}

std::optional<Port> NodeIndex::findPort(StringRef name) const {
  if (const proto::NodeDef *node = find(name))
    return Port{node, 0};
  auto [nodeName, suffix] = name.rsplit(':');
  const proto::NodeDef *node = find(nodeName);
  std::optional<int> index = parseOutputNumber(suffix);
  return node && index ? std::optional(Port{node, *index}) : std::nullopt;
}

Source::Source(MLIRContext &context, const GraphDefModel &model)
    : context(context), model(model), nodes(model.graph->node()) {
  for (const proto::FunctionDef &function : model.graph->library().function())
    functions.try_emplace(function.signature().name(), &function);
}

std::optional<Port> Source::findNamedPort(const NodeIndex &body, StringRef name) const {
  if (std::optional<Port> plain = body.findPort(name))
    return plain;
  auto [nodeName, rest] = name.split(':');
  auto [output, suffix] = rest.split(':');
  const proto::NodeDef *node = body.find(nodeName);
  std::optional<int> index = suffix.empty() ? 0 : parseOutputNumber(suffix);
  if (!node || !index)
    return std::nullopt;
  const proto::FunctionDef *callee = findFunction(node->op());
  if (!callee)
    return Port{node, positionOfOutput(*node, output) + *index};
  for (auto [position, result] : llvm::enumerate(callee->signature().output_arg()))
    if (result.name() == output)
      return Port{node, static_cast<int>(position) + *index};
  return std::nullopt;
}

Location Source::locate(const proto::NodeDef &node, StringRef name) const {
  auto [line, column] = model.positions.lookup(&node);
  return nodeLocation(&context, {name, node.op(), model.path, line, column});
}

const proto::AttrValue &attributeOf(const proto::NodeDef &node, StringRef name) {
  auto found = node.attr().find(name.str());
  return found == node.attr().end() ? proto::AttrValue::default_instance() : found->second;
}

std::optional<Shape> declaredShape(const GraphDefModel &model, const proto::NodeDef &node) {
  const proto::AttrValue &shape = attributeOf(node, "shape");
  bool isOld = node.op() == "Variable" ||
               (node.op() == "Placeholder" &&
                model.graph->versions().producer() <= kLastVersionWithoutScalarShapes);
  if (!shape.has_shape() || (isOld && shape.shape().dim().empty()))
    return std::nullopt;
  return toSizes(shape.shape());
}

} // namespace ingot
