// Tells a model's weights from its other constants, since an ONNX file does not.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_WEIGHTUSES_H
#define INGOT_COMPILER_FRONTENDS_ONNX_WEIGHTUSES_H

#include "compiler/frontends/import/OrderedModel.h"
#include "compiler/frontends/onnx/onnx.pb.h"

namespace ingot::onnx {

/// What a constant with the name `tensor` is to a node, or to the nodes inside it.
OrderedModel::Use findUse(const proto::NodeProto &node, llvm::StringRef tensor);

} // namespace ingot::onnx

#endif
