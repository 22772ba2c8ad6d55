// Inlines a model's local functions.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_FUNCTIONS_H
#define INGOT_COMPILER_FRONTENDS_ONNX_FUNCTIONS_H

#include "compiler/frontends/onnx/onnx.pb.h"

#include "llvm/Support/Error.h"

namespace ingot::onnx {

/// Replaces each call by the function's nodes, whose names and tensors get "CALL/" before their
/// own. The model then has no functions, and imports the domains that those did.
llvm::Error inlineFunctions(proto::ModelProto &model);

} // namespace ingot::onnx

#endif
