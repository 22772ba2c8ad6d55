// Quantised tensors, whose integers `q` stand for `(q - zero_point) * scale`.
//
// No op is written twice for them. A node dequantises its inputs, its entry computes in floats, and
// the result is quantised with the parameters of the node's output.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_QUANTIZATION_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_QUANTIZATION_H

#include "compiler/frontends/tflite/File.h"
#include "dialect/Tensor.h"

namespace ingot::tflite {

bool isQuantized(const FileTensor &tensor);
/// Whether it is quantised, with zero for its zero points.
bool isSymmetric(const FileTensor &tensor);

// These leave `x` as it is unless the tensor is quantised.

/// To float32, if `x` is integers.
Tensor toReal(Tensor x, const FileTensor &tensor);
/// To the tensor's own type, if `x` is floats.
Tensor toStored(Tensor x, const FileTensor &tensor);

} // namespace ingot::tflite

#endif
