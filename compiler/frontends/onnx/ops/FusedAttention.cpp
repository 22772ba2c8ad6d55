// The forms of attention that ONNX Runtime's optimiser and model builder write.

#include "compiler/formulas/Conditions.h"
#include "compiler/formulas/Quantization.h"
#include "compiler/frontends/onnx/ops/Attention.h"
#include "compiler/frontends/onnx/ops/Table.h"
#include "compiler/frontends/onnx/ops/Windows.h"

using llvm::StringRef;

namespace ingot::onnx {

static void refuseInput(Node &node, int64_t index, StringRef what) {
  node.require(!node.hasInput(index), "has the input " + what + ", which ingot does not support");
}

/// The keys that are no padding. The mask has a flag for each key or each score, or else each
/// sequence's end, which its start may follow.
static Tensor unpaddedKeys(Node &node, Tensor mask, Tensor keys) {
  Dim batch = keys.dim(0);
  if (mask.rank() == 2 || mask.rank() == 3)
    return expandDims(mask.rank() == 2 ? expandDims(mask, 1) : mask, 1) > 0;
  if (mask.rank() == 1 && mask.size() == 2 * batch)
    return isKeyBefore(sliceAxis(mask, 0, 0, batch), keys) &
           ~isKeyBefore(sliceAxis(mask, 0, batch, batch), keys);
  node.require((mask.rank() == 1) & equal(mask.size(), batch),
               "cannot take a mask of " + toString(mask.shape()));
  return isKeyBefore(mask, keys);
}

namespace {
/// The places of an op's optional inputs.
struct Inputs {
  int64_t mask;
  std::optional<int64_t> scoreBias = 5;
};
} // namespace

/// What Attention and MultiHeadAttention share. The last `fresh` keys go with the queries.
static Attention attendWithMask(Node &node, Inputs inputs, Tensor queries, Tensor keys,
                                Tensor values, const Dim &fresh) {
  AttentionOptions options;
  options.scale = scaleOf(node);
  // Padding is only given a low score, which shows in a sequence that has nothing else.
  Tensor low = widened(queries).scalar(node.floatAttr("mask_filter_value", -10000));
  if (node.hasInput(inputs.mask))
    options.addBias(select(unpaddedKeys(node, node.input(inputs.mask), keys), 0, low));
  if (inputs.scoreBias && node.hasInput(*inputs.scoreBias))
    options.addBias(node.input(*inputs.scoreBias));
  if (node.flag("unidirectional"))
    maskFuture(options, queries, keys, keys.dim(2) - fresh);
  return attention(queries, keys, values, options);
}

/// With the projections of the queries, the keys and the values, as one product.
static Tensors projectAndAttend(Node &node, Tensor x, Tensor weights, Inputs inputs, int64_t past) {
  Tensor all = plusBias(node, matmul(x, weights), 2);
  Shape widths = toShape(node.intsAttr("qkv_hidden_sizes"));
  if (widths.empty())
    widths.assign(3, all.dim(-1) / 3);
  node.require(!node.flag("do_rotary") && !node.flag("past_present_share_buffer"),
               "has do_rotary or past_present_share_buffer, which ingot does not support");
  node.ignoreAttr("rotary_embedding_dim");
  if (!node.require(widths.size() == 3 && widths[0] + widths[1] + widths[2] == all.dim(-1),
                    "needs weights for its queries, keys and values side by side"))
    return {};
  Tensors parts;
  for (Dim start = 0; const Dim &width : widths) {
    parts.push_back(splitHeads(sliceAxis(all, 2, start, width), node.intAttr("num_heads")));
    start += width;
  }
  if (node.hasInput(past))
    for (int64_t index : {1, 2})
      parts[index] = concat({sliceAt(node.input(past, 5, "past"), 0, index - 1), parts[index]}, 2);
  Tensor y =
      joinHeads(attendWithMask(node, inputs, parts[0], parts[1], parts[2], all.dim(1)).output);
  return node.wantsOutput(1) ? Tensors{y, stack({parts[1], parts[2]}, 0)} : Tensors{y};
}

static Tensors projectedAttention(Node &node) {
  Tensor x = node.input(0, 3, "input");
  return projectAndAttend(node, x, node.input(1, 2, "weights"), {.mask = 3}, 4);
}

static Tensors quantizedAttention(Node &node) {
  auto real = [&](int64_t index, int64_t rank, StringRef what) {
    Tensor levels = node.input(index, rank, what);
    Tensor zero = node.hasInput(index + 6) ? node.input(index + 6) : levels.scalar(0);
    return dequantizeAffine(levels, {node.input(index + 3), zero});
  };
  Tensor x = real(0, 3, "input");
  return projectAndAttend(node, x, real(1, 2, "weights"), {.mask = 5, .scoreBias = {}}, 8);
}

static Tensors multiHeadAttention(Node &node) {
  refuseInput(node, 8, "past_sequence_length");
  refuseInput(node, 9, "cache_indirection");
  int64_t heads = node.intAttr("num_heads");
  // The last input that is given may hold the ones after it too, along its fourth axis of five.
  auto projection = [&](int64_t index) {
    int64_t holder = node.input(0).rank() == 5 ? 0
                     : node.hasInput(2)        ? index
                                               : std::min<int64_t>(index, 1);
    Tensor x = node.input(holder);
    return x.rank() == 5   ? moveAxis(sliceAt(x, 3, index - holder), 2, 1)
           : x.rank() == 4 ? x
                           : splitHeads(x, heads);
  };
  Tensors parts = {projection(0), projection(1), projection(2)};
  if (node.hasInput(3)) {
    // Keys and values whose heads are apart come from a cache, and have their biases already.
    bool areCached = node.hasInput(1) && node.input(1).rank() == 4;
    Dim start = 0;
    for (Tensor &part : llvm::MutableArrayRef(parts).take_front(areCached ? 1 : 3)) {
      Dim width = heads * part.dim(3);
      part = part +
             reshape(sliceAxis(node.input(3, 1, "bias"), 0, start, width), {heads, 1, part.dim(3)});
      start += width;
    }
  }
  Tensor keys = afterPast(node, 6, parts[1]), values = afterPast(node, 7, parts[2]);
  Attention result = attendWithMask(node, {.mask = 4}, parts[0], keys, values, parts[1].dim(2));
  return {joinHeads(result.output), keys, values, result.scores};
}

/// The queries, the keys and the values, which may all lie side by side in the first input.
static Tensors groupedProjections(Node &node) {
  Dim heads = node.intAttr("num_heads"), groups = node.intAttr("kv_num_heads");
  if (node.hasInput(1))
    return {splitHeads(node.input(0), heads), splitHeads(node.input(1), groups),
            splitHeads(node.input(2), groups)};
  Tensor all = splitHeads(node.input(0), heads + 2 * groups);
  return {sliceAxis(all, 1, 0, heads), sliceAxis(all, 1, heads, groups),
          sliceAxis(all, 1, heads + groups, groups)};
}

/// Whether a cache holds one sequence, whose length is given at run time. Its update is then a
/// concatenation, which `--state` appends in place.
static bool growsInPlace(Node &node, int64_t index) {
  return node.hasInput(index) && node.input(0).dim(0) == 1 && !node.input(index).dim(2).isFixed();
}

/// The cache in the optional input `index`, with `fresh` from `starts` on and room for `total`.
static Tensor updatedCache(Node &node, int64_t index, Tensor fresh, Tensor starts,
                           const Dim &total) {
  Tensor past = node.hasInput(index) ? node.input(index, 4, "past") : sliceAxis(fresh, 2, 0, 0);
  Dim held = past.dim(2);
  if (!growsInPlace(node, index)) {
    past = padAxis(conformLeading(past, fresh.dim(0)), 0, 2, 0, maximum(total - held, 0));
    return writeToCache(past, fresh, starts, 2, false);
  }
  constexpr llvm::StringLiteral kProblem =
      "needs a cache that is full; to have room to spare in it, fix its length with --size";
  node.require(equal(total, held + fresh.dim(2)), kProblem);
  node.builder.check(equal(starts, held), kProblem);
  return concat({past, fresh}, 2);
}

/// Its caches may have more room than they hold, and each sequence has a length of its own in them.
static Tensors groupQueryAttention(Node &node) {
  for (auto [index, what] : llvm::enumerate(
           std::array{"k_scale", "v_scale", "q_norm_weight", "k_norm_weight", "query_seqlens"}))
    refuseInput(node, 12 + static_cast<int64_t>(index), what);
  node.choice("k_quant_type", {"NONE"});
  node.choice("v_quant_type", {"NONE"});
  Tensors parts = groupedProjections(node);
  Dim batch = parts[0].dim(0), length = parts[0].dim(2),
      total = node.size(6, "total_sequence_length");
  Tensor ends = toIndices(reshape(node.input(5), batch)) + 1;
  // A first prompt may be padded at its end. Later steps follow what each sequence has.
  Tensor starts = select(whether(node.builder, equal(total, length)), 0, ends - length);

  bool areNeighbours = node.flag("rotary_interleaved");
  if (node.flag("do_rotary")) {
    Tensor positions = node.hasInput(9)
                           ? node.input(9, 2, "position_ids")
                           : expandDims(starts, 1) + node.builder.iota(DType::I64, length, 0);
    for (int64_t index : {0, 1})
      parts[index] = rotateByTables(node, parts[index], 7, positions, areNeighbours);
  }
  Tensor keyCache = updatedCache(node, 3, parts[1], starts, total);
  Tensor valueCache = updatedCache(node, 4, parts[2], starts, total);
  if (growsInPlace(node, 3))
    total = keyCache.dim(2);
  Tensor keys = sliceAxis(keyCache, 2, 0, total), values = sliceAxis(valueCache, 2, 0, total);

  AttentionOptions options;
  options.scale = scaleOf(node);
  options.softcap = node.floatAttr("softcap", 0);
  options.restrictTo(isKeyBefore(ends, keys));
  Tensor distances = keyDistances(reshape(starts, {batch, 1, 1, 1}), length, total);
  if (node.flag("causal", true))
    options.restrictTo(distances >= 0);
  if (int64_t window = node.intAttr("local_window_size", -1); window >= 0)
    options.restrictTo(distances < Dim(window));
  if (node.hasInput(10))
    options.addBias(sliceAxis(node.input(10), -1, 0, total));
  bool isSmooth = node.intAttr("smooth_softmax", 0) == 1;
  if (node.hasInput(11) || isSmooth)
    options.sinks = node.hasInput(11) ? node.input(11) : broadcast(keys.scalar(0), parts[0].dim(1));
  node.require(!node.flag("qk_output") && !node.flag("sliding_window_cache"),
               "has qk_output or sliding_window_cache, which ingot does not support");
  return {joinHeads(attention(parts[0], keys, values, options).output), keyCache, valueCache};
}

void addFusedAttention(Table &table) {
  table.add("com.microsoft.Attention", projectedAttention);
  table.add("com.microsoft.QAttention", quantizedAttention);
  table.add("com.microsoft.MultiHeadAttention", multiHeadAttention);
  table.add("com.microsoft.GroupQueryAttention", groupQueryAttention);
}

} // namespace ingot::onnx
