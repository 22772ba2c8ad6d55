// ONNX's forms of attention, rotary embeddings, and the caches of a decoder.

#include "compiler/frontends/onnx/ops/Attention.h"

#include "compiler/formulas/Activations.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

using llvm::StringRef;

namespace ingot::onnx {

std::optional<double> scaleOf(Node &node) {
  double scale = node.floatAttr("scale", 0);
  return scale == 0 ? std::nullopt : std::optional(scale);
}

Tensor afterPast(Node &node, int64_t index, Tensor present) {
  return node.hasInput(index) ? concat({node.input(index, 4, "past"), present}, 2) : present;
}

void maskFuture(AttentionOptions &options, Tensor queries, Tensor keys, const Dim &past) {
  // A decoder's one new query sees everything.
  if (!always(past + 1 >= keys.dim(2)))
    options.restrictTo(
        keyDistances(keys.builder().integer(DType::I64, past), queries.dim(2), keys.dim(2)) >= 0);
}

Tensor isKeyBefore(Tensor ends, Tensor keys) {
  return keys.builder().iota(DType::I64, keys.dim(2), 0) <
         reshape(toIndices(ends), {ends.size(), 1, 1, 1});
}

/// An input whose heads may lie side by side, in which case the attribute `count` says how many.
static Tensor headsInput(Node &node, int64_t index, StringRef count) {
  Tensor x = node.input(index);
  if (x.rank() != 4)
    return splitHeads(x, node.intAttr(count));
  if (int64_t heads = node.intAttr(count, 0); heads != 0)
    node.require(equal(x.dim(1), heads),
                 "has a " + count + " that does not suit " + toString(x.shape()));
  return x;
}

/// In the form of the first input.
static Tensor headsOutput(Node &node, Tensor y) {
  return node.input(0).rank() == 4 ? y : joinHeads(y);
}

static Tensors scaledDotProduct(Node &node) {
  Tensor queries = headsInput(node, 0, "q_num_heads"), fresh = headsInput(node, 1, "kv_num_heads");
  Tensor keys = afterPast(node, 4, fresh);
  Tensor values = afterPast(node, 5, headsInput(node, 2, "kv_num_heads"));
  node.ignoreAttr("softmax_precision"); // Nothing is computed in less than float32.
  AttentionOptions options;
  options.scale = scaleOf(node);
  options.softcap = node.floatAttr("softcap", 0);
  if (Tensor mask = node.optionalInput(3)) {
    bool isFlags = mask.dtype() == DType::Bool;
    mask = isFlags ? mask : cast(mask, queries.dtype());
    // A mask that is too short hides the keys beyond it.
    if (mask.rank() > 0 && mask.dim(-1) != 1 && node.opset() >= 24)
      mask = padAxis(mask, isFlags ? 0 : -INFINITY, -1, 0,
                     node.builder.notNegative(keys.dim(2) - mask.dim(-1)));
    isFlags ? options.restrictTo(mask) : options.addBias(mask);
  }
  if (node.flag("is_causal"))
    maskFuture(options, queries, keys, keys.dim(2) - fresh.dim(2));
  if (node.hasInput(6))
    options.restrictTo(isKeyBefore(node.shaped(6, keys.dim(0), "nonpad_kv_seqlen"), keys));

  Attention result = attention(queries, keys, values, options);
  std::array steps = {result.products, result.capped, result.scores, result.weights};
  int64_t step = node.intAttr("qk_matmul_output_mode", 0);
  if (!node.require(step >= 0 && step < std::ssize(steps),
                    "needs a qk_matmul_output_mode from 0 to 3"))
    return {};
  return {headsOutput(node, result.output), keys, values, steps[step]};
}

/// The function in a graph attribute, if there is one.
static std::function<Tensor(Tensor)> modifierOf(Node &node, StringRef name) {
  if (!node.has(name))
    return nullptr;
  return [&node, name](Tensor x) {
    Subgraph graph = node.graphAttr(name);
    if (!node.require(!node.failed() && graph.numInputs() == 1 && graph.numOutputs() == 1,
                      "needs one input and one output in its " + name))
      return x;
    EdgeValues outputs = graph.build({cast(x, node.typeAttr("softmax_precision", x.dtype()))});
    const auto *y = std::get_if<Tensor>(&outputs.front());
    if (!node.require(y && possibly(haveSameSizes(y->shape(), x.shape())),
                      "needs a " + name + " that keeps the shape of its input"))
      return x;
    return cast(conform(*y, x.shape()), x.dtype());
  };
}

static Tensor flexAttention(Node &node) {
  node.ignoreAttr("softmax_precision"); // Only the graphs can tell.
  AttentionOptions options;
  options.scale = scaleOf(node);
  options.adjustScores = modifierOf(node, "score_mod");
  options.adjustWeights = modifierOf(node, "prob_mod");
  return attention(node.input(0), node.input(1), node.input(2), options).output;
}

static Tensors attendLinearly(Node &node) {
  int64_t heads = node.intAttr("kv_num_heads");
  Tensor queries = splitHeads(node.input(0), node.intAttr("q_num_heads"));
  Tensor keys = splitHeads(node.input(1), heads), values = splitHeads(node.input(2), heads);
  StringRef rule = node.choice("update_rule", {"gated_delta", "linear", "gated", "delta"});
  node.ignoreAttr("chunk_size"); // It is a hint for another way to compute the same.
  node.require(rule.starts_with("gated") == node.hasInput(4) &&
                   rule.ends_with("delta") == node.hasInput(5) && keys.dim(2) == queries.dim(2),
               "has inputs that do not suit the update_rule '" + rule + "'");
  auto perStep = [&](int64_t index, Tensor like) {
    Tensor x = node.optionalInput(index);
    return x ? broadcast(splitHeads(x, x.dim(-1) == 1 ? 1 : heads), like.shape()) : x;
  };
  Shape shape = {queries.dim(0), heads, queries.dim(3), values.dim(3)};
  Tensor state = node.hasInput(3) ? node.shaped(3, shape, "past_state")
                                  : node.builder.full(queries.dtype(), shape, 0);
  auto [output, last] = linearAttention(
      queries, keys, values, state,
      {.scale = scaleOf(node), .decay = perStep(4, keys), .rate = perStep(5, values)});
  return {joinHeads(output), last};
}

static Tensors causalConvWithState(Node &node) {
  Tensor x = channelsLast(node.input(0, 3, "input")), weights = node.input(1, 3, "weight");
  Dim kept = weights.dim(2) - 1;
  Shape shape = {x.dim(0), weights.dim(0), kept};
  Tensor past = node.hasInput(3) ? node.shaped(3, shape, "past_state")
                                 : node.builder.full(x.dtype(), shape, 0);
  Tensor all = concat({channelsLast(past), withChannels(node, x, weights.dim(0))}, 1);
  Tensor filter = tapsFirst(node, node.shaped(1, {weights.dim(0), 1, kept + 1}, "weight"), x);
  Tensor y =
      plusBias(node, conv(all, filter, unpaddedWindow(node.builder, tapsOf(filter), 1, 1)), 2);
  if (node.choice("activation", {"none", "silu", "swish"}) != "none")
    y = cast(swish(widened(y)), y.dtype());
  return {channelsFirst(y), channelsFirst(sliceAxis(all, 1, x.dim(1), kept))};
}

static Tensor tensorScatter(Node &node) {
  Tensor cache = node.input(0);
  Tensor starts = node.hasInput(2) ? node.shaped(2, cache.dim(0), "write_indices")
                                   : node.builder.full(DType::I64, cache.dim(0), 0);
  return writeToCache(cache, node.input(1), starts, node.intAttr("axis", -2),
                      node.choice("mode", {"linear", "circular"}) == "circular");
}

Tensor rotateByTables(Node &node, Tensor x, int64_t index, Tensor positions, bool areNeighbours) {
  Tensor cosines = node.input(index, 2, "cos_cache");
  Tensor sines = node.shaped(index + 1, cosines.shape(), "sin_cache");
  positions = checkedIndices(positions, cosines.dim(0), "a position");
  return rotatePairs(x, gather(cosines, positions, 0), gather(sines, positions, 0), areNeighbours);
}

/// Checks that the table of cosines has a column for each pair that is to turn.
static void checkRotaryWidth(Node &node, Tensor x, Tensor cosines) {
  int64_t declared = node.intAttr("rotary_embedding_dim", 0);
  Dim width = declared == 0 ? x.dim(3) : declared;
  node.require(equal(2 * cosines.dim(-1), width), "needs an angle for each pair of " +
                                                      toString(width) + " elements, not " +
                                                      toString(cosines.shape()));
}

static Tensor rotaryEmbedding(Node &node) {
  Tensor x = headsInput(node, 0, "num_heads");
  checkRotaryWidth(node, x, node.input(1));
  bool areNeighbours = node.flag("interleaved");
  return headsOutput(node, node.hasInput(3)
                               ? rotateByTables(node, x, 1, node.input(3), areNeighbours)
                               : rotatePairs(x, node.input(1), node.input(2), areNeighbours));
}

/// ONNX Runtime's form, which may be given just the first position, and no count of heads.
static Tensor runtimeRotaryEmbedding(Node &node) {
  Tensor input = node.input(0), positions = node.input(1), cosines = node.input(2);
  Tensor x = input.rank() == 3 && node.intAttr("num_heads", 0) == 0
                 ? splitHeads(input, input.dim(2) / (2 * cosines.dim(-1)))
                 : headsInput(node, 0, "num_heads");
  checkRotaryWidth(node, x, cosines);
  node.require(node.floatAttr("scale", 1) == 1 && !node.flag("is_packed_batching"),
               "cannot take a scale or packed batches");
  if (positions.rank() < 2)
    positions = toIndices(node.scalar(1, "first position")) +
                node.builder.iota(DType::I64, {1, x.dim(2)}, 1);
  return headsOutput(node, rotateByTables(node, x, 2, positions, node.flag("interleaved")));
}

void addAttention(Table &table) {
  table.add("Attention", scaledDotProduct);
  table.add("ai.onnx.preview.FlexAttention", flexAttention);
  table.add("LinearAttention", attendLinearly);
  table.add("CausalConvWithState", causalConvWithState);
  table.add("TensorScatter", tensorScatter);
  table.add("RotaryEmbedding", rotaryEmbedding);
  table.add("com.microsoft.RotaryEmbedding", runtimeRotaryEmbedding);
}

} // namespace ingot::onnx
