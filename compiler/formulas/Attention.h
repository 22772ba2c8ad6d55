// Attention, and the parts of a transformer around it.
//
// Queries, keys and values are `[batch, heads, length, size]`. There may be fewer heads of keys and
// values than of queries (grouped-query attention): each then serves several neighbouring heads.
// Everything is computed in at least float32.

#ifndef INGOT_COMPILER_FORMULAS_ATTENTION_H
#define INGOT_COMPILER_FORMULAS_ATTENTION_H

#include "compiler/formulas/Common.h"

namespace ingot {

/// From `[batch, length, heads * size]`.
Tensor splitHeads(Tensor x, const Dim &heads);
Tensor joinHeads(Tensor x);

struct AttentionOptions {
  /// Multiplies the products of queries and keys. By default it is `1 / sqrt(size)`.
  std::optional<double> scale;
  /// If positive, a tanh keeps the scaled products within this magnitude.
  double softcap = 0;
  /// These two broadcast to the scores. The first is added, and the second says which keys count.
  Tensor bias, isVisible;
  /// `[heads]`: the score of a further key, whose value is zero.
  Tensor sinks;
  /// Any further changes, just before and just after the softmax.
  std::function<Tensor(Tensor)> adjustScores, adjustWeights;

  void addBias(Tensor more) { bias = bias ? bias + widened(more) : widened(more); }
  void restrictTo(Tensor visible) { isVisible = isVisible ? isVisible & visible : visible; }
};

/// In the type of the queries.
struct Attention {
  Tensor output;
  /// The steps on the way, each `[batch, heads, queries, keys]`: scaled, capped, with the bias and
  /// the mask, and after the softmax.
  Tensor products, capped, scores, weights;
};

/// Scaled dot-product attention. As in PyTorch, a query that sees no key gives zeros.
Attention attention(Tensor queries, Tensor keys, Tensor values, const AttentionOptions &options);

/// How many steps before each query each key lies, as `i64`: `[queries, keys]`, with whatever axes
/// `firstQuery`, the position of the first query among the keys, has before those. A causal mask
/// hides the keys where it is negative.
Tensor keyDistances(Tensor firstQuery, const Dim &queries, const Dim &keys);

/// A rotary position embedding (RoPE): turns pairs of the first elements of each head by the angles
/// whose cosines and sines are given as `[batch, length, pairs]`. A pair is two neighbours, or else
/// an element from each half.
Tensor rotatePairs(Tensor x, Tensor cosines, Tensor sines, bool areNeighbours);

/// Writes the slices of `update` along `axis` into a key-value cache, for each entry of the batch
/// from its own one of `starts` on. They must fit, unless they wrap around.
Tensor writeToCache(Tensor cache, Tensor update, Tensor starts, int64_t axis, bool wraps);

struct LinearAttentionOptions {
  std::optional<double> scale;
  /// The logarithm of what each step keeps of the state. It broadcasts to the keys.
  Tensor decay;
  /// With it, a step only corrects the value that the state has for its key, at this rate (the
  /// delta rule). It broadcasts to the values.
  Tensor rate;
};

/// A recurrence in place of the softmax: each step adds the outer product of its key and its value
/// to the state, `[batch, heads, key size, value size]`, and multiplies its query by that. Gives
/// the output and the last state.
std::pair<Tensor, Tensor> linearAttention(Tensor queries, Tensor keys, Tensor values, Tensor state,
                                          const LinearAttentionOptions &options);

} // namespace ingot

#endif
