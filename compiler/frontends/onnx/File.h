// An ONNX file, read and checked.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_FILE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_FILE_H

#include "compiler/frontends/onnx/onnx.pb.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace ingot::onnx {

/// What messages call the ops of inputs and initializers, which are no nodes to ONNX.
constexpr llvm::StringLiteral kInputOp = "Input", kInitializerOp = "Initializer";

/// Its functions are inlined, and its graphs are normalised.
struct File {
  std::string path;
  proto::ModelProto model;
  int64_t numFunctions = 0;
  /// The imported version of each domain.
  llvm::StringMap<int64_t> opsets;
  /// The bits of each tensor of integers that has fewer than eight.
  llvm::StringMap<int64_t> packedBits;
};

/// Whether a file that starts with these bytes is an ONNX model.
bool isOnnx(llvm::StringRef start);

llvm::Expected<std::unique_ptr<File>> readOnnxFile(llvm::StringRef path);

} // namespace ingot::onnx

#endif
