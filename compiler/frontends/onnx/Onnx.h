// ONNX's row in the table of frontends.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_ONNX_H
#define INGOT_COMPILER_FRONTENDS_ONNX_ONNX_H

#include "compiler/frontends/Frontend.h"

namespace ingot {

Frontend onnxFrontend();

} // namespace ingot

#endif
