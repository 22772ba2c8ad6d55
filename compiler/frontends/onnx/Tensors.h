// Reads and writes the elements of ONNX's tensors.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_TENSORS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_TENSORS_H

#include "compiler/frontends/PartialType.h"
#include "compiler/frontends/onnx/onnx.pb.h"

#include "llvm/Support/Error.h"

namespace ingot::onnx {

PartialType typeOf(const proto::TensorProto &tensor);
PartialType typeOf(const proto::SparseTensorProto &tensor);

/// External data must be in the folder of `modelPath`, or below it. A `PackedType` is unpacked.
llvm::Expected<Array> toArray(const proto::TensorProto &tensor, llvm::StringRef modelPath);
llvm::Expected<Array> toArray(const proto::SparseTensorProto &tensor, llvm::StringRef modelPath);

/// Brings a tensor's external data, if it has any, into the tensor itself.
llvm::Error embedData(proto::TensorProto &tensor, llvm::StringRef modelPath);
proto::TensorProto toTensorProto(llvm::StringRef name, const Array &array);

} // namespace ingot::onnx

#endif
