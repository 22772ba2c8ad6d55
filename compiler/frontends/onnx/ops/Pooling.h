// The average pool, which quantised ops use too.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_POOLING_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_POOLING_H

#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

/// As the node's attributes say. The images and the result have their channels last.
Tensor meanPool(Node &node, Tensor images);

} // namespace ingot::onnx

#endif
