// Parts that the entries of several families have in common, beside those that need no node.

#ifndef INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_FORMULAS_H
#define INGOT_COMPILER_FRONTENDS_TENSORFLOW_OPS_FORMULAS_H

#include "compiler/formulas/Common.h"
#include "compiler/formulas/Limits.h"
#include "compiler/frontends/tensorflow/ops/Node.h"

namespace ingot {

/// Sets the variables of the node's first inputs. An op on references passes the first one on.
void assign(Node &node, llvm::ArrayRef<Tensor> values);

/// Whether the node's `data_format` has the channels before the spatial axes.
bool hasChannelsFirst(Node &node);
/// From the node's `data_format` to the dialect's `[batch, space..., channels]`, and back.
Tensor toChannelsLast(Node &node, Tensor x);
Tensor fromChannelsLast(Node &node, Tensor x);
/// The entries of a list with one for each axis in the node's `data_format`, with channels last.
IntVector toChannelsLast(Node &node, Ints values);
Shape toChannelsLast(Node &node, Dims values);
/// The spatial entries of such a list, whose others must be one.
IntVector spatialPart(Node &node, Ints values, int64_t rank, llvm::StringRef what);
/// A window over `[batch, space..., channels]`, with the node's `padding`.
Window paddedWindow(Node &node, Dims input, Ints sizes, Ints strides, Ints dilations);

/// An input that is complex, or a real one with an imaginary part of zero.
Complex complexInput(Node &node, int64_t index);

/// With the node's `Truncate`, a float first loses the digits that a narrower one lacks.
Tensor castPart(Node &node, Tensor x, DType dtype);

// Formulas that fused ops are made of.
Tensor matMul(Node &node);
Tensor convolution(Node &node, Tensor x, Tensor filter);
/// The input with the index `amounts` holds the paddings.
Tensor mirrorPad(Node &node, Tensor x, int64_t amounts);
/// To the size in input 1.
Tensor resizeBilinear(Node &node, Tensor x);
Tensor biasAdd(Node &node, Tensor x, Tensor bias);
/// Batch normalisation by known statistics, which are the inputs from `first`: scale, offset, mean
/// and variance.
Tensor normalizeByInputs(Node &node, Tensor x, int64_t first);

} // namespace ingot

#endif
