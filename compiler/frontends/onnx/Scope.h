// The tensors that a node can name while it is imported: its own graph's, and those around that.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_SCOPE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_SCOPE_H

#include "compiler/frontends/import/OrderedNode.h"
#include "compiler/frontends/onnx/File.h"

namespace ingot::onnx {

class Scope {
public:
  Scope(const File &file, FunctionContext &context, const Scope *parent = nullptr)
      : file(file), context(context), parent(parent) {}

  void define(llvm::StringRef name, EdgeValue value) { values[name] = std::move(value); }
  EdgeValue lookUp(llvm::StringRef name) const;

  /// A value for each of the node's outputs. The builder must be at the node's location.
  EdgeValues importNode(const proto::NodeProto &node) const;

  const File &file;
  FunctionContext &context;

private:
  const Scope *parent;
  llvm::StringMap<EdgeValue> values;
};

} // namespace ingot::onnx

#endif
