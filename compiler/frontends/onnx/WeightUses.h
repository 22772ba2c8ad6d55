// Tells a model's weights from its other constants, since an ONNX file does not.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_WEIGHTUSES_H
#define INGOT_COMPILER_FRONTENDS_ONNX_WEIGHTUSES_H

#include "compiler/frontends/import/OrderedModel.h"
#include "compiler/frontends/onnx/onnx.pb.h"

namespace ingot::onnx {

/// What a constant is to a node. `input` counts only the inputs that are there.
OrderedModel::Use findUse(const proto::NodeProto &node, size_t input);

} // namespace ingot::onnx

#endif
