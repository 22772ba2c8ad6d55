// An ONNX graph as the rest of the compiler sees it.

#ifndef INGOT_COMPILER_FRONTENDS_ONNX_OUTLINE_H
#define INGOT_COMPILER_FRONTENDS_ONNX_OUTLINE_H

#include "compiler/frontends/Model.h"
#include "compiler/frontends/onnx/File.h"

#include "llvm/ADT/StringSet.h"

namespace ingot::onnx {

/// Inputs and initializers become nodes. A node's inputs are its `namesUsedBy`.
class Outline {
public:
  /// Fills in the graph and the signature of `model`. They point into the file and the outline.
  Outline(const File &file, Model &model);

  /// Null for an input or an initializer.
  const proto::NodeProto *definitionOf(const GraphNode &node) const {
    return definitions.lookup(&node);
  }
  /// Null if the file declares nothing for a tensor.
  const proto::ValueInfoProto *declarationOf(llvm::StringRef tensor) const {
    return declarations.lookup(tensor);
  }

private:
  template <typename TensorProto>
  void makeConstant(GraphNode &node, const TensorProto &tensor) const;
  /// Marks an op that is not supported, and a constant that holds a tensor.
  void classify(GraphNode &node, const proto::NodeProto &definition) const;
  NodeOrigin originOf(const proto::NodeProto &node);
  void addNode(const proto::NodeProto &definition);
  /// `visible` has the tensors that the nodes inside may use, and gets theirs.
  void addInnerNodes(const proto::NodeProto &definition, GraphNode &owner,
                     llvm::StringMap<GraphTensor> &visible);

  const File &file;
  Graph &graph;
  llvm::DenseMap<const GraphNode *, const proto::NodeProto *> definitions;
  llvm::StringMap<const proto::ValueInfoProto *> declarations;
  llvm::StringSet<> ops;
};

} // namespace ingot::onnx

#endif
