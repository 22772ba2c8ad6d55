// The TFLite ops that ingot supports.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_OPS_TABLE_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_OPS_TABLE_H

#include "compiler/frontends/import/OpTable.h"
#include "compiler/frontends/tflite/Node.h"

namespace ingot::tflite {

using Table = OpTable<Node>;

const Table &opTable();
/// Whether an op treats the real and the imaginary part of complex inputs each by itself.
bool isLinear(llvm::StringRef op);

// One file each, in alphabetical order.
void addArrays(Table &table);
void addControl(Table &table);
void addDetection(Table &table);
void addIndexing(Table &table);
void addLayers(Table &table);
void addMath(Table &table);
void addMediaPipe(Table &table);
void addRecurrent(Table &table);
void addSignals(Table &table);
void addStableHlo(Table &table);

/// The activation that is fused into a convolution, a sum and so on, which can only be a clamp.
Tensor clamped(Tensor x, schema::ActivationFunctionType function);
/// That of a recurrent op, which may be a tanh too.
Tensor activated(Tensor x, schema::ActivationFunctionType function);

/// A window over an input of `[batch, space..., channels]`.
Window windowOf(Node &node, Dims input, schema::Padding padding, Ints sizes, Ints strides,
                Ints dilations);

} // namespace ingot::tflite

#endif
