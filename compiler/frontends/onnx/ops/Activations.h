// ONNX's activation functions by name. Each is an op, and recurrent and fused ops name them too.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OPS_ACTIVATIONS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OPS_ACTIVATIONS_H

#include "compiler/frontends/onnx/Node.h"

namespace ingot::onnx {

struct ActivationFunction {
  llvm::StringRef name;
  Tensor (*apply)(Tensor x, double alpha, double beta);
  /// The defaults of the parameters that it has.
  std::optional<float> alpha = std::nullopt, beta = std::nullopt;
};

/// The name may be in either case. An unknown one is an error, and gives some other function.
const ActivationFunction &activationNamed(Node &node, llvm::StringRef name);

} // namespace ingot::onnx

#endif
