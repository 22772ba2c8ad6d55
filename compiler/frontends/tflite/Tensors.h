// The types of a file's tensors, and the values of its constants.

#ifndef INGOT_COMPILER_FRONTENDS_TFLITE_TENSORS_H
#define INGOT_COMPILER_FRONTENDS_TFLITE_TENSORS_H

#include "compiler/frontends/PartialType.h"
#include "compiler/frontends/tflite/File.h"

namespace ingot::tflite {

/// Nothing for strings, complex numbers, handles and the like. Integers of under eight bits count
/// as bytes.
std::optional<DType> dtypeOf(const FileTensor &tensor);
/// Of an element in the file, for a tensor that has a `dtypeOf`.
int64_t bitsOf(const FileTensor &tensor);
/// With the open sizes of its `shape_signature`.
PartialType declaredTypeOf(const FileTensor &tensor);
/// The shape that it has until an input is resized.
inline IntVector storedShapeOf(const FileTensor &tensor) {
  return numbersOf(tensor.stored->shape());
}
/// The type of each part, if it is complex.
std::optional<DType> partTypeOf(const FileTensor &tensor);

/// A constant's elements, dense and unpacked, but not dequantised; or the zeros that state starts
/// with. A complex one has its two parts along a further axis. An error continues "cannot be
/// read:".
llvm::Expected<Array> readTensor(const FileTensor &tensor);

} // namespace ingot::tflite

#endif
