// PyTorch's TorchScript exporter stores parameters that happen to be equal only once, and gives the
// others as an Identity of the first. In a new network those are all its norms' scales and biases,
// and they would then share one gradient and one update.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_EQUALPARAMETERS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_EQUALPARAMETERS_H

#include "compiler/frontends/onnx/onnx.pb.h"

namespace ingot::onnx {

/// Makes an initializer of each again. Parameters that the network ties stay tied.
void separateEqualParameters(proto::ModelProto &model);

} // namespace ingot::onnx

#endif
