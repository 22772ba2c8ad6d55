// What ONNX's forms of attention and ONNX Runtime's share.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_ATTENTION_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_ATTENTION_H

#include "compiler/formulas/Attention.h"
#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

/// The node's `scale`, unless it is left out or zero.
std::optional<double> scaleOf(Node &node);
/// `present` after the optional input `index`, which holds the keys or the values so far.
Tensor afterPast(Node &node, int64_t index, Tensor present);
/// Hides the keys after each query, of which the first comes after `past` keys.
void maskFuture(AttentionOptions &options, Tensor queries, Tensor keys, const Dim &past);
/// Whether each of `keys` lies before its sequence's one of `ends`, in a shape for the scores.
Tensor isKeyBefore(Tensor ends, Tensor keys);

/// Rotates heads by the rows at `positions`, `[batch, length]`, of the tables of cosines and sines
/// that are the inputs from `index`.
Tensor rotateByTables(Node &node, Tensor x, int64_t index, Tensor positions, bool areNeighbours);

} // namespace ingot::onnx

#endif
