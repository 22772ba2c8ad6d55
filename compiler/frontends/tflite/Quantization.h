// Quantised tensors, whose integers `q` stand for `(q - zero_point) * scale`.
//
// No op is written twice for them. A node dequantises its inputs, its entry computes in floats, and
// the result is quantised with the parameters of the node's output.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_QUANTIZATION_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_QUANTIZATION_H

#include "compiler/formulas/Quantization.h"
#include "compiler/frontends/tflite/File.h"

namespace ingot::tflite {

bool isQuantized(const FileTensor &tensor);
/// Whether it is quantised, with zero for its zero points.
bool isSymmetric(const FileTensor &tensor);
/// Old converters give plain integers a scale of zero. Today's gives it to a quantised tensor that
/// was all zeros in calibration, such as a recurrent layer's first state. Only its op tells which.
bool hasZeroScale(const FileTensor &tensor);
/// Whether it has several scales that are not all the same.
bool hasChannelScales(const FileTensor &tensor);

/// Of a quantised tensor. `dtype` is that of the integers, and `x` has the tensor's shape.
AffineQuantization parametersOf(Tensor x, DType dtype, const FileTensor &tensor);
/// To float32, if `x` is integers and the tensor is quantised.
Tensor toReal(Tensor x, const FileTensor &tensor);
/// To the tensor's own type, if `x` is floats and the tensor has a scale.
Tensor toStored(Tensor x, const FileTensor &tensor);

} // namespace ingot::tflite

#endif
